//! What one receipt adds to a sum of costs.

use std::collections::HashMap;
use std::fmt;
use std::hash::{BuildHasher, RandomState};

use awr_model::Standing;
use awr_model::marks::Kind;
use awr_model::receipt::Cost;

use super::Work;
use crate::figures::stated_money;

/// What one receipt adds to a sum of costs. It displays as `0.25 USD`, `unknown` and the like.
#[derive(Debug, Clone, PartialEq)]
pub enum Spend {
    /// It states its cost.
    Known {
        /// The ISO 4217 code.
        currency: String,
        /// The amount.
        amount: f64,
    },
    /// It states none, and is of a kind that need not: anything but a step.
    None,
    /// It is a step that states none, and another receipt's cost includes it.
    Covered,
    /// It is a step that states none. That is not zero.
    Unknown,
}

impl Spend {
    /// That of a receipt of this `kind`, with this `cost.currency` and `cost.total`.
    pub fn stated(kind: Kind, currency: &str, amount: f64) -> Self {
        match currency {
            Cost::UNKNOWN_CURRENCY if kind == Kind::Step => Self::Unknown,
            Cost::UNKNOWN_CURRENCY => Self::None,
            currency => Self::Known { currency: currency.into(), amount },
        }
    }

    /// Which case it is, as JSON names it: `known`, `none`, `covered` or `unknown`.
    pub fn state(&self) -> &'static str {
        match self {
            Self::Known { .. } => "known",
            Self::None => "none",
            Self::Covered => "covered",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Spend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known { currency, amount } => f.write_str(&stated_money(*amount, currency)),
            other => f.write_str(other.state()),
        }
    }
}

/// The receipts whose unknown cost is part of another's known one, as when an agent tells its cost
/// only at the end of a session.
#[derive(Debug, Default)]
pub struct Covers {
    /// By a hash of the actor and the receipt id, the standings of the receipts that cover it.
    covered: HashMap<u64, Vec<Standing>>,
    /// Its key is random, so nobody can choose two ids with the same hash.
    hasher: RandomState,
}

/// All that [`Covers`] needs of a receipt of unknown cost, in a few bytes. It lets receipts stream
/// by, though the one that covers them may come last.
#[derive(Debug, Clone, Copy)]
pub struct Unpriced {
    name: u64,
    standing: Standing,
}

impl Covers {
    /// What these receipts cover. Give exactly those that are summed: a cost that is left out of
    /// the sum covers nothing in it.
    pub fn of<'a>(works: impl IntoIterator<Item = &'a Work>) -> Self {
        let mut covers = Self::default();
        for work in works {
            covers.add(work);
        }
        covers
    }

    /// Takes what one more receipt covers.
    pub fn add(&mut self, work: &Work) {
        if work.standing.is_failure() || !matches!(work.spend, Spend::Known { .. }) {
            return;
        }
        for id in &work.covers {
            let name = self.hasher.hash_one((&work.actor, id));
            self.covered.entry(name).or_default().push(work.standing);
        }
    }

    /// What `work` adds to the sum.
    pub fn spend<'w>(&self, work: &'w Work) -> &'w Spend {
        if work.spend == Spend::Unknown && self.includes(self.unpriced(work)) {
            return &Spend::Covered;
        }
        &work.spend
    }

    /// What to keep of `work`, in order to ask these same covers about it later.
    pub fn unpriced(&self, work: &Work) -> Unpriced {
        Unpriced { name: self.hasher.hash_one((&work.actor, &work.id)), standing: work.standing }
    }

    /// Whether the cost of a receipt that was added includes that of `work`.
    pub fn includes(&self, work: Unpriced) -> bool {
        let Some(standings) = self.covered.get(&work.name) else { return false };
        // Anyone can write a receipt in an actor's name, so a cover must be as well proven.
        standings.iter().any(|&cover| {
            cover == work.standing || matches!(cover, Standing::Trusted | Standing::Signed)
        })
    }
}
