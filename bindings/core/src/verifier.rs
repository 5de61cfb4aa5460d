//! Verifying one receipt.

use awr_model::archive::Place;
use awr_model::spans::{Collector, Traces};
use awr_model::{Answer, Verification};
use serde::Serialize;

use crate::error::Result;
use crate::{json, keys, traces};

/// Holds keys and a trust policy, and answers as `awr-verify --json` does.
#[derive(Clone)]
pub struct Verifier {
    pub(crate) inner: awr_model::Verifier,
    strict: bool,
}

/// The answer for one receipt.
#[derive(Debug)]
pub struct Verified {
    /// The member `verdict`, for a caller that needs no more and would rather not parse.
    pub verdict: &'static str,
    /// What `awr-verify --json` prints, without `file`.
    pub json: String,
}

impl Verifier {
    /// A verifier as `--keys`, `--trust` and `--strict` make it. Each of `keys` is a JWKS or one
    /// public key.
    ///
    /// # Errors
    /// A key or the policy cannot be used.
    pub fn new(keys: &[Vec<u8>], trust: Option<&[u8]>, strict: bool) -> Result<Self> {
        let set = keys::key_set(keys)?;
        let inner = match trust {
            Some(policy) => keys::policy(policy)?.verifier_with(set),
            None => awr_model::Verifier::new().keys(set),
        };
        Ok(Self { inner, strict })
    }

    /// Verifies one receipt. Whatever is wrong with it is part of the answer.
    pub fn verify(&self, receipt: &[u8]) -> Verified {
        self.answer(&self.inner.verify(receipt), None, None)
    }

    /// As [`Verifier::verify`], and checks its trace commitments as `--spans` does.
    ///
    /// # Errors
    /// The spans cannot be read.
    pub fn verify_with_spans(&self, receipt: &[u8], spans: &[u8]) -> Result<Verified> {
        let traces = traces::read(spans, Collector::rounding())?;
        Ok(self.answer(&self.inner.verify(receipt), Some(&traces), None))
    }

    pub(crate) fn answer(
        &self,
        verification: &Verification<'_>,
        traces: Option<&Traces>,
        place: Option<Place>,
    ) -> Verified {
        #[derive(Serialize)]
        struct Placed<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            line: Option<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            index: Option<u64>,
            #[serde(flatten)]
            answer: Answer<'a>,
        }
        let answer = Answer::new(verification, self.strict, traces);
        let json = match place {
            None => json::write(&answer),
            Some(Place::Line(line)) => {
                json::write(&Placed { line: Some(line), index: None, answer })
            }
            Some(Place::Index(at)) => json::write(&Placed { line: None, index: Some(at), answer }),
        };
        Verified { verdict: verification.standing().as_str(), json }
    }
}
