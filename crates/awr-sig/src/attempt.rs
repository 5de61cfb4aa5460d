//! A verification whose last step can be shared with others.

#[cfg(feature = "tables")]
use crate::table::{self, Equation};

pub(crate) enum Attempt {
    Decided(bool),
    #[cfg(feature = "tables")]
    Open(Box<Equation>),
}

impl Attempt {
    /// Whether each signature verifies. No verdict depends on another.
    pub(crate) fn verdicts<'a>(attempts: impl Iterator<Item = &'a Self> + Clone) -> Vec<bool> {
        #[cfg(feature = "tables")]
        let mut settled = table::settle(attempts.clone().filter_map(|attempt| match attempt {
            Self::Open(equation) => Some(&**equation),
            Self::Decided(_) => None,
        }));
        let verdict = |attempt: &Self| match attempt {
            Self::Decided(verdict) => *verdict,
            #[cfg(feature = "tables")]
            Self::Open(_) => settled.next() == Some(true),
        };
        attempts.map(verdict).collect()
    }
}
