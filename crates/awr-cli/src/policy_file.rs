//! Loading a policy or trust file.
