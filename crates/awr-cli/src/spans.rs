//! Spans from the files that tracing tools write.
