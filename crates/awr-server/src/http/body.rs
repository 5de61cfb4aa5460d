//! Reading request bodies, within limits of size, time and memory.

use std::io::Read as _;
use std::ops::Deref;
use std::time::Duration;

use axum::body::{Body, HttpBody as _};
use axum::http::StatusCode;
use flate2::bufread::MultiGzDecoder;
use http_body_util::BodyExt as _;

use super::budget::Lease;
use super::problem::Problem;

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

/// A whole body. It counts against its budget until it is dropped.
pub(crate) struct Upload {
    bytes: Vec<u8>,
    lease: Lease,
}

impl Deref for Upload {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Upload {
    pub(crate) async fn read(
        body: Body,
        limit: Limit,
        lease: Lease,
        timeout: Duration,
    ) -> Result<Self, Problem> {
        let upload = Self { bytes: Vec::new(), lease };
        tokio::time::timeout(timeout, upload.collect(body, limit)).await.map_err(|_| {
            Problem::new(StatusCode::REQUEST_TIMEOUT, "request_timeout", "the body came too slowly")
        })?
    }

    /// The lease grows as bytes arrive, so announcing a large body holds nothing.
    async fn collect(mut self, mut body: Body, limit: Limit) -> Result<Self, Problem> {
        limit.check(body.size_hint().lower().try_into().unwrap_or(usize::MAX))?;
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|_| Problem::bad_request("the body was cut off"))?;
            if let Some(data) = frame.data_ref() {
                self.extend(data, limit)?;
            }
        }
        Ok(self)
    }

    fn extend(&mut self, data: &[u8], limit: Limit) -> Result<(), Problem> {
        limit.check(self.len() + data.len())?;
        self.lease.grow_to(self.bytes.len() + data.len())?;
        self.bytes.extend_from_slice(data);
        Ok(())
    }

    /// No JSON and no form starts as gzip does.
    pub(crate) fn is_gzip(&self) -> bool {
        self.starts_with(&[0x1F, 0x8B])
    }

    /// The decompressed body, which is held to the same limit.
    pub(crate) fn inflate(self, limit: Limit, lease: Lease) -> Result<Self, Problem> {
        // Both are held at once. Past the share, trying again could never help.
        let limit = Limit(limit.0.min(lease.share().saturating_sub(self.len())), limit.1);
        let mut inflated = Self { bytes: Vec::new(), lease };
        let (mut decoder, mut buffer) = (MultiGzDecoder::new(&*self), vec![0; 64 << 10]);
        loop {
            match decoder.read(&mut buffer) {
                Ok(0) => return Ok(inflated),
                Ok(count) => inflated.extend(&buffer[..count], limit)?,
                Err(error) => {
                    return Err(Problem::bad_request(format!(
                        "the body's gzip is damaged: {error}"
                    )));
                }
            }
        }
    }

    /// Frees the bytes and keeps their lease, for what was made of them.
    pub(crate) fn into_lease(self) -> Lease {
        self.lease
    }
}
