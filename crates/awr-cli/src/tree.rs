//! The digest of a Git repository's working tree.
