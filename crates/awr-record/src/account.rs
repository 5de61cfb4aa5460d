//! What a session's receipts have stated of its tokens and cost, so that each is stated once.

use awr_model::receipt::{self, Cost, Json, Metadata};
use serde::{Deserialize, Serialize};

use crate::{Agent, Prices, PricesError, Transcript, Usage};

/// Where an amount comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The agent stated it.
    Agent,
    /// It was estimated from the user's price file.
    Prices,
}

/// A sum of money.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Amount {
    /// How much, to ten decimal places.
    pub total: f64,
    /// A code such as `USD`.
    pub currency: String,
    /// Where it comes from.
    pub source: Source,
}

impl Amount {
    pub(crate) fn new(total: f64, currency: &str, source: Source) -> Self {
        Self { total: (total * 1e10).round() / 1e10, currency: currency.into(), source }
    }
}

/// What one receipt states as spent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    /// Its tokens.
    pub usage: Usage,
    /// Its cost, if that is known.
    pub amount: Option<Amount>,
}

impl Spent {
    /// As a receipt holds it.
    pub(crate) fn cost(&self) -> Cost {
        let mut cost = Cost::unknown();
        let mut metadata = Metadata::new();
        if let Some(amount) = &self.amount {
            cost = Cost::new(&amount.currency, amount.total);
            cost.estimated = (amount.source == Source::Prices).then_some(true);
            let source = if amount.source == Source::Agent { "agent" } else { "price_file" };
            metadata.insert("source".into(), source.into());
        }
        for (name, count) in self.usage.total().by_name() {
            if count > 0 {
                let usage = receipt::Usage::new(name, count as f64, "token");
                cost.usage.get_or_insert_default().push(usage);
            }
        }
        if self.usage.models().count() > 1 {
            let mut models = Metadata::new();
            for (model, tokens) in self.usage.models() {
                let counts = tokens.by_name().map(|(name, n)| (name.into(), Json::from(n as f64)));
                models.insert(model.into(), Metadata::from(counts).into());
            }
            metadata.insert("models".into(), models.into());
        }
        cost.metadata = (!metadata.is_empty()).then_some(metadata);
        cost
    }
}

/// What is left to state when a run of the agent ends.
#[derive(Debug, Clone, PartialEq)]
pub struct Settlement {
    /// The tokens and the cost that no receipt states yet.
    pub spent: Spent,
    /// The receipts of unknown cost for which that cost pays.
    pub covers: Vec<String>,
}

/// The running totals of one session. Store it between turns.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    stated_tokens: Usage,
    /// How much of the agent's own running total is stated.
    stated_cost: f64,
    /// The receipts of this run whose cost is unknown, and their tokens.
    uncovered: Vec<String>,
    unpriced: Usage,
    #[serde(skip)]
    missing_price: Option<PricesError>,
}

impl Account {
    /// Leaves out all that `transcript` holds now: work from before recording began.
    pub fn skip_history(&mut self, transcript: &mut Transcript) {
        self.stated_tokens = transcript.usage();
        self.stated_cost = transcript.cost.take().unwrap_or_default();
        transcript.skip_history();
    }

    /// What the turn with this `receipt_id` spent: all that is new in `transcript`.
    ///
    /// An agent that states its own cost does so only at the end. Until then its turns get no
    /// estimate, since one that was too high could not be taken back.
    pub fn charge_turn(
        &mut self,
        agent: Agent,
        receipt_id: &str,
        transcript: &Transcript,
        prices: Option<&Prices>,
    ) -> Spent {
        let usage = self.take_new_tokens(transcript);
        // No tokens more likely means an unreadable transcript than a free turn.
        let can_estimate = !agent.reports_cost() && !usage.is_empty();
        let amount = if can_estimate { self.estimate(&usage, prices) } else { None };
        if amount.is_none() {
            self.uncovered.push(receipt_id.into());
            self.unpriced = self.unpriced.plus(&usage);
        }
        Spent { usage, amount }
    }

    /// Closes a run of the agent, and returns what its turns have not stated, if anything.
    pub fn settle(
        &mut self,
        transcript: &mut Transcript,
        prices: Option<&Prices>,
    ) -> Option<Settlement> {
        let usage = self.take_new_tokens(transcript);
        // A later run cannot pay for these: the agent's total leaves out a run that was killed.
        let mut covers = std::mem::take(&mut self.uncovered);
        let unpriced = std::mem::take(&mut self.unpriced).plus(&usage);
        transcript.stopped = None;
        let amount = match transcript.cost {
            Some(total) => {
                // A total that has fallen was counted anew from zero.
                let due = if total < self.stated_cost { total } else { total - self.stated_cost };
                self.stated_cost = total;
                Some(Amount::new(due, "USD", Source::Agent))
            }
            None if self.stated_tokens.is_empty() => None,
            None => self.estimate(&unpriced, prices),
        };
        if amount.is_none() {
            covers.clear();
        }
        let costs_more = amount.as_ref().is_some_and(|amount| amount.total > 0.0);
        if usage.is_empty() && covers.is_empty() && !costs_more {
            return None;
        }
        Some(Settlement { spent: Spent { usage, amount }, covers })
    }

    /// Why the price file could not be used, if that happened since the last call.
    pub fn take_missing_price(&mut self) -> Option<PricesError> {
        self.missing_price.take()
    }

    fn take_new_tokens(&mut self, transcript: &Transcript) -> Usage {
        let new = transcript.usage().minus(&self.stated_tokens);
        self.stated_tokens = self.stated_tokens.plus(&new);
        new
    }

    fn estimate(&mut self, usage: &Usage, prices: Option<&Prices>) -> Option<Amount> {
        match prices?.estimate(usage) {
            Ok(amount) => Some(amount),
            Err(error) => {
                self.missing_price = Some(error);
                None
            }
        }
    }
}
