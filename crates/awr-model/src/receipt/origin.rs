//! Where the work and the receipt came from.

use super::{Actor, Digest, Metadata, Reference, Time};
use crate::digest::{Commitment, Tree};
use crate::sig::Attests;

words! {
    /// How a producer came by a value.
    Basis { Observed = "observed", Declared = "declared", Inferred = "inferred", Human = "human" }
}

records! {
    /// Where the work came from, and what it is tied to.
    Lineage {} lists {
        /// The receipts of the work that led to this.
        parent_receipt_refs: [Reference],
        /// Other ties.
        references: [Edge],
    } optional {
        /// The run or session.
        run_ref: Reference,
        /// The trace that holds the work.
        trace_id: String,
        /// The span that is the work.
        span_id: String,
        /// Anything else.
        metadata: Metadata,
        /// The larger effort. From v0.2.
        workstream_ref: Reference,
        /// The roots of its traces. From v0.3.
        trace_commitments: [TraceCommitment],
    }

    /// A named tie to something else.
    Edge {
        /// Such as `reviews`.
        relationship: String,
        /// The other end.
        r#ref: Reference,
    } optional {
        /// From 0, a guess, to 1, certain. From v0.2.
        confidence: f64,
    }

    /// The Merkle root of a trace's spans. [`TraceCommitment::of`] makes one.
    TraceCommitment {
        /// The trace.
        trace_id: String,
        /// Always `sha256`.
        algorithm: String,
        /// The root, in lower-case hex.
        root: String,
    } optional {
        /// Always `awr-trace-merkle/v1`.
        construction: String,
        /// How many spans there are.
        leaf_count: u64,
        /// Where they are.
        trace_ref: Reference,
        /// When the root was taken.
        committed_at: Time,
    }

    /// How the producer came by one value of the receipt.
    Provenance {
        /// The value's JSON pointer.
        path: String,
        /// How.
        basis: Basis,
    } optional {
        /// From 0, a guess, to 1, certain.
        confidence: f64,
        /// By what means.
        method: String,
        /// Who supplied it.
        by: Actor,
        /// When.
        at: Time,
    }

    /// The declared content hash and its signatures. The hash leaves this record out.
    Integrity {
        /// SHA-256 of the RFC 8785 form of the rest.
        content_hash: Digest,
    } optional {
        /// Signatures over the declared hash.
        signatures: [Signature],
    }

    /// A signature as a receipt holds it. [`Finished::sign`](crate::Finished::sign) makes one.
    Signature {
        /// Always `ed25519`.
        algorithm: String,
        /// Always `base64url`.
        encoding: String,
        /// The signature.
        value: String,
        /// The id by which verifiers find the public key.
        key_id: String,
    } optional {
        /// Who signed.
        signer: Actor,
        /// When, by the signer's own clock.
        signed_at: Time,
        /// What the signer vouches for.
        attests: Attests,
    }
}

impl TraceCommitment {
    /// The commitment to the spans in `tree`.
    pub fn of(trace_id: impl Into<String>, tree: &Tree) -> Self {
        Self::new(trace_id, "sha256", tree.root().to_string())
            .construction(Commitment::CONSTRUCTION)
            .leaf_count(tree.leaf_count())
    }
}
