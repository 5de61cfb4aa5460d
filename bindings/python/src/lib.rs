//! The native half of the Python package. Each export passes its arguments to `awr-bindings`,
//! which documents it, and lets other Python threads run meanwhile.

mod error;
mod produce;
mod source;
mod verify;

/// The native half of `agent_work_receipt`. Nothing in it is public.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::produce::{
        SigningKey, attach_hash, build, canonical_json, check_proof, commit, commitments,
        content_hash, describe_public_key, new_id, prove, receipts_from_trace,
    };
    #[pymodule_export]
    use crate::verify::{Archive, Reporter, Verifier, gate};
}
