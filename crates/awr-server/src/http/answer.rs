//! Counting an answer against a budget for as long as its client has not taken it.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use awr_ledger::Party;
use axum::body::{Body, Bytes, HttpBody};
use axum::response::Response;
use http_body_util::BodyExt as _;
use hyper::body::Frame;

use super::budget::{Budget, FREE_BYTES, Lease};
use super::problem::Problem;

/// Bytes that the connection drops once it has written the last of them.
struct Leased {
    bytes: Bytes,
    _lease: Lease,
}

impl AsRef<[u8]> for Leased {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

fn leased(bytes: Bytes, budget: &Budget, party: Party) -> Result<Bytes, Problem> {
    let mut lease = budget.lease(party);
    lease.grow_to(bytes.len())?;
    Ok(Bytes::from_owner(Leased { bytes, _lease: lease }))
}

/// `response`, unless `party` has too many answers waiting already.
pub(crate) async fn within_budget(
    response: Response,
    budget: &Budget,
    party: Party,
) -> Result<Response, Problem> {
    let size = response.body().size_hint().exact();
    if size.is_some_and(|size| size <= FREE_BYTES as u64) {
        return Ok(response);
    }
    let (parts, body) = response.into_parts();
    let body = match size {
        Some(_) => {
            let whole = body.collect().await.map_err(|_| Problem::overloaded())?;
            Body::from(leased(whole.to_bytes(), budget, party)?)
        }
        None => Body::new(Streamed { body, budget: budget.clone(), party }),
    };
    Ok(Response::from_parts(parts, body))
}

/// An answer that is sent as it is made. Past the budget it is broken off, which its client sees.
struct Streamed {
    body: Body,
    budget: Budget,
    party: Party,
}

impl HttpBody for Streamed {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = match ready!(Pin::new(&mut self.body).poll_frame(context)) {
            Some(Ok(frame)) => frame,
            end => return Poll::Ready(end),
        };
        Poll::Ready(Some(match frame.into_data() {
            Ok(bytes) => match leased(bytes, &self.budget, self.party) {
                Ok(bytes) => Ok(Frame::data(bytes)),
                Err(problem) => Err(axum::Error::new(problem.message)),
            },
            Err(trailers) => Ok(trailers),
        }))
    }
}
