//! Verifying one receipt.

use awr_log::Answer;
use awr_model::Verification;
use awr_model::archive::Place;
use awr_model::spans::{Collector, Traces};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::{json, keys, traces};

/// Holds keys and a trust policy, and answers as `awr-verify --json` does.
#[derive(Clone)]
pub struct Verifier {
    pub(crate) inner: awr_model::Verifier,
    strict: bool,
    log: awr_log::Policy,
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
        Ok(Self { inner, strict, log: awr_log::Policy::default() })
    }

    /// Requires proof that each receipt is in a log, if there is a `log`: its key, as `--log-key`
    /// takes it, or the text of a `--log-policy`.
    ///
    /// # Errors
    /// It is neither, or names no log.
    pub fn with_log(mut self, log: Option<&[u8]>) -> Result<Self> {
        if let Some(log) = log {
            self.log = keys::log_policy(log)?;
        }
        Ok(self)
    }

    /// Verifies one receipt. Whatever is wrong with it is part of the answer.
    pub fn verify(&self, receipt: &[u8]) -> Verified {
        self.answer(&self.inner.verify(receipt), None, None, None)
    }

    /// As [`Verifier::verify`], and checks its trace commitments as `--spans` does, and its place
    /// in the log as `--proof` does.
    ///
    /// # Errors
    /// The spans or the proof are not readable text, or there is a proof and no log is pinned.
    pub fn verify_with(
        &self,
        receipt: &[u8],
        spans: Option<&[u8]>,
        proof: Option<&[u8]>,
    ) -> Result<Verified> {
        if proof.is_some() && self.log.logs().is_empty() {
            return Err(Error::about("the proof", "it shows nothing without the log's key"));
        }
        let proof = proof.map(awr_model::decode).transpose();
        let proof = proof.map_err(|error| Error::about("the proof", error))?;
        let traces = spans.map(|spans| traces::read(spans, Collector::rounding())).transpose()?;
        Ok(self.answer(&self.inner.verify(receipt), traces.as_ref(), proof.as_deref(), None))
    }

    pub(crate) fn answer(
        &self,
        verification: &Verification<'_>,
        traces: Option<&Traces>,
        proof: Option<&str>,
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
        let answer = awr_model::Answer::new(verification, self.strict, traces);
        let answer = Answer::with_proof(answer, proof, &self.log);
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
