//! Signer trust and merge-gate rules.
