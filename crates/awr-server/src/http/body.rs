//! Reading request bodies, within limits of size, time and memory.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody as _};
use axum::http::StatusCode;
use http_body_util::BodyExt as _;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Problem;

/// The most bytes that a route takes, and the code that it refuses more with.
#[derive(Clone, Copy)]
pub(crate) struct Limit(pub(crate) usize, pub(crate) &'static str);

impl Limit {
    pub(crate) fn check(self, bytes: usize) -> Result<(), Problem> {
        let Self(most, code) = self;
        if bytes <= most {
            return Ok(());
        }
        let message = format!("too large: the limit is {most} bytes");
        Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, code, message))
    }
}

/// The memory that all bodies being handled may take together.
pub(crate) struct Budget {
    room: Arc<Semaphore>,
    timeout: Duration,
}

/// A whole body. It counts against its budget until it is dropped.
pub(crate) struct Upload {
    bytes: Vec<u8>,
    room: OwnedSemaphorePermit,
}

impl Deref for Upload {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Budget {
    pub(crate) fn new(bytes: usize, timeout: Duration) -> Self {
        Self { room: Arc::new(Semaphore::new(bytes)), timeout }
    }

    pub(crate) async fn read(&self, body: Body, limit: Limit) -> Result<Upload, Problem> {
        tokio::time::timeout(self.timeout, self.collect(body, limit)).await.map_err(|_| {
            Problem::new(StatusCode::REQUEST_TIMEOUT, "request_timeout", "the body came too slowly")
        })?
    }

    /// Room is taken as bytes arrive, so announcing a large body holds none.
    async fn collect(&self, mut body: Body, limit: Limit) -> Result<Upload, Problem> {
        limit.check(body.size_hint().lower().try_into().unwrap_or(usize::MAX))?;
        let mut upload = Upload { bytes: Vec::new(), room: self.take(0)? };
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|_| Problem::bad_request("the body was cut off"))?;
            let Some(data) = frame.data_ref() else { continue };
            limit.check(upload.len() + data.len())?;
            upload.room.merge(self.take(data.len())?);
            upload.bytes.extend_from_slice(data);
        }
        Ok(upload)
    }

    fn take(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Problem> {
        let room = self.room.clone().try_acquire_many_owned(bytes.try_into().unwrap_or(u32::MAX));
        room.map_err(|_| Problem::overloaded())
    }
}
