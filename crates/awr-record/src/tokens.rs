//! Tokens by kind and by model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Counts of tokens. The first four kinds do not overlap, whichever way an agent reports them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// Input that was neither read from a cache nor written to one.
    pub input: u64,
    /// Input that was read from a cache.
    pub cache_read: u64,
    /// Input that was written to a cache.
    pub cache_write: u64,
    /// Output, reasoning included.
    pub output: u64,
    /// The part of the output that was reasoning.
    pub reasoning: u64,
}

impl Tokens {
    /// The counts of a source whose `input` includes the cache.
    pub(crate) fn without_cache_in_input(self) -> Self {
        let input = self.input.saturating_sub(self.cache_read).saturating_sub(self.cache_write);
        Self { input, ..self }
    }

    /// Each kind, by its name in a receipt.
    pub(crate) fn by_name(self) -> [(&'static str, u64); 5] {
        [
            ("input_tokens", self.input),
            ("cache_read_tokens", self.cache_read),
            ("cache_write_tokens", self.cache_write),
            ("output_tokens", self.output),
            ("reasoning_tokens", self.reasoning),
        ]
    }

    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        Self {
            input: operation(self.input, other.input),
            cache_read: operation(self.cache_read, other.cache_read),
            cache_write: operation(self.cache_write, other.cache_write),
            output: operation(self.output, other.output),
            reasoning: operation(self.reasoning, other.reasoning),
        }
    }
}

/// Tokens by model. A model that used none is not listed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage(BTreeMap<String, Tokens>);

impl Usage {
    /// Counts `tokens` for `model`.
    pub fn add(&mut self, model: &str, tokens: Tokens) {
        self.apply(model, tokens, u64::saturating_add);
    }

    /// Each model and its tokens.
    pub fn models(&self) -> impl Iterator<Item = (&str, Tokens)> {
        self.0.iter().map(|(model, tokens)| (model.as_str(), *tokens))
    }

    /// The tokens of all models together.
    pub fn total(&self) -> Tokens {
        let mut total = Tokens::default();
        for tokens in self.0.values() {
            total = total.combine(*tokens, u64::saturating_add);
        }
        total
    }

    /// Whether no token is counted.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The model that wrote the most.
    pub(crate) fn main_model(&self) -> Option<&str> {
        self.models().max_by_key(|(_, tokens)| tokens.output).map(|(model, _)| model)
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        self.combine(other, u64::saturating_add)
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        self.combine(other, u64::saturating_sub)
    }

    /// The larger of each count.
    pub(crate) fn at_least(&self, other: &Self) -> Self {
        self.combine(other, u64::max)
    }

    fn combine(&self, other: &Self, operation: fn(u64, u64) -> u64) -> Self {
        let mut result = self.clone();
        for (model, tokens) in other.models() {
            result.apply(model, tokens, operation);
        }
        result
    }

    fn apply(&mut self, model: &str, tokens: Tokens, operation: fn(u64, u64) -> u64) {
        let result = self.0.remove(model).unwrap_or_default().combine(tokens, operation);
        if result != Tokens::default() {
            self.0.insert(model.into(), result);
        }
    }
}
