//! The proof file: one span, and its inclusion proof.

use std::fmt;

use awr_digest::{Commitment, Digest, Encoding, Proof};
use awr_jcs::{Document, Limits, Value};

use super::commitments::commitments;
use super::error::{Error, ErrorKind};
use super::ids::trace_id;
use super::traces::Traces;

/// Room for the span one level down, and for the proof's own members and longest path.
const FILE_LIMITS: Limits = Limits {
    max_depth: Limits::UNTRUSTED.max_depth + 1,
    max_values: Limits::UNTRUSTED.max_values + 100,
};

/// One span, with proof that it is in a trace. It displays as the text of a proof file.
///
/// It holds no root: whoever checks it must get that from a receipt that they have verified.
#[derive(Debug, Clone)]
pub struct Disclosure {
    span: Document<'static>,
    proof: Proof,
}

impl Disclosure {
    /// Proves that `span` is in the trace with the id `trace` or, without one, in its own.
    ///
    /// # Errors
    /// It is not, or it cannot be hashed exactly.
    pub fn prove(span: Value<'_>, traces: &Traces, trace: Option<&str>) -> Result<Self, Error> {
        let own_trace = trace_id(span);
        for candidate in traces.select(trace.or(own_trace.as_deref()))? {
            if let Some(proof) = candidate.tree.prove(span)? {
                return Self::new(span, proof);
            }
        }
        Err(ErrorKind::NotInTrace.into())
    }

    /// Reads a proof file. Nothing is verified yet.
    ///
    /// # Errors
    /// It is not JSON, or a member is missing or malformed.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let document = Document::parse_with(text, FILE_LIMITS)?;
        let file = document.root();
        if file.str("construction") != Some(Commitment::CONSTRUCTION) {
            return Err(ErrorKind::NotAProof("construction").into());
        }
        let proof = Proof {
            leaf_index: count(file, "leaf_index")?,
            leaf_count: count(file, "leaf_count")?,
            audit_path: audit_path(file).ok_or(ErrorKind::NotAProof("audit_path"))?,
        };
        Self::new(file.get("span").ok_or(ErrorKind::NotAProof("span"))?, proof)
    }

    fn new(span: Value<'_>, proof: Proof) -> Result<Self, Error> {
        Ok(Self { span: Document::parse_with(span.source().to_owned(), FILE_LIMITS)?, proof })
    }

    /// The span. Believe it only once the proof is verified.
    pub fn span(&self) -> Value<'_> {
        self.span.root()
    }

    /// Succeeds only if the span is one of those behind `commitment`.
    ///
    /// # Errors
    /// It is not, or it cannot be hashed exactly.
    pub fn verify(&self, commitment: &Commitment) -> Result<(), Error> {
        Ok(self.proof.verify(self.span(), commitment)?)
    }

    /// The id of the trace of `receipt` that the span is in. Verify the receipt too.
    ///
    /// # Errors
    /// It is in none of them, or it cannot be hashed exactly.
    pub fn verify_in<'a>(&self, receipt: Value<'a>) -> Result<&'a str, Error> {
        let mut failure = ErrorKind::NoCommitment.into();
        for (id, commitment) in commitments(receipt) {
            match self.verify(&commitment) {
                Ok(()) => return Ok(id),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }
}

fn count(file: Value<'_>, name: &'static str) -> Result<u64, ErrorKind> {
    let number = file.get(name).and_then(Value::as_i64);
    number.and_then(|number| number.try_into().ok()).ok_or(ErrorKind::NotAProof(name))
}

fn audit_path(file: Value<'_>) -> Option<Vec<Digest>> {
    let mut path = Vec::new();
    for item in file.get("audit_path")?.as_array()?.iter() {
        path.push(Digest::decode(item.as_str()?, Encoding::Hex).ok()?);
    }
    Some(path)
}

impl fmt::Display for Disclosure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{{\n  \"construction\": \"{}\",", Commitment::CONSTRUCTION)?;
        writeln!(f, "  \"leaf_index\": {},", self.proof.leaf_index)?;
        writeln!(f, "  \"leaf_count\": {},", self.proof.leaf_count)?;
        write!(f, "  \"audit_path\": [")?;
        for (index, hash) in self.proof.audit_path.iter().enumerate() {
            write!(f, "{}\n    \"{hash}\"", if index == 0 { "" } else { "," })?;
        }
        writeln!(f, "\n  ],\n  \"span\": {}\n}}", self.span.text())
    }
}
