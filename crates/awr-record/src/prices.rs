//! The user's price file.

use std::collections::BTreeMap;

use awr_model::jcs::Printable;
use serde::Deserialize;

use crate::{Amount, Source, Usage};

/// Keeps every product of a price and a count well inside what a receipt can hold.
const MAX_PRICE: f64 = 1e9;

/// What a million tokens cost, by model and kind.
///
/// ```toml
/// currency = "USD"
///
/// [model."example-large"]
/// input = 2.0
/// cache_read = 0.2
/// cache_write = 2.5
/// output = 10.0
/// ```
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    currency: String,
    model: BTreeMap<String, Price>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Price {
    input: f64,
    output: f64,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
}

/// Why a price file cannot be read, or cannot price some tokens.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PricesError(String);

impl Prices {
    /// The most bytes that a price file may have.
    pub const MAX_BYTES: usize = 1 << 20;

    /// Reads a price file.
    ///
    /// # Errors
    /// It is over 1 MiB or not TOML, lacks a member or has an unknown one, or holds a price that
    /// cannot be meant.
    pub fn parse(text: &str) -> Result<Self, PricesError> {
        if text.len() > Self::MAX_BYTES {
            return Err(PricesError("too large: the limit is 1 MiB".into()));
        }
        let prices: Self = toml::from_str(text).map_err(|error| {
            let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or(text);
            let line = before.matches('\n').count() + 1;
            PricesError(format!("line {line}: {}", Printable::new(error.message()).clip(200)))
        })?;
        let currency = &prices.currency;
        let is_code = currency.len() == 3 && currency.bytes().all(|c| c.is_ascii_uppercase());
        if !is_code || currency == awr_model::receipt::Cost::UNKNOWN_CURRENCY {
            return Err(PricesError("currency must be a code such as \"USD\"".into()));
        }
        for (model, price) in &prices.model {
            let all = [Some(price.input), Some(price.output), price.cache_read, price.cache_write];
            if all.into_iter().flatten().any(|price| !(0.0..=MAX_PRICE).contains(&price)) {
                let model = Printable::new(model).clip(80);
                let why = format!("the prices of {model} must be from 0 to {MAX_PRICE}");
                return Err(PricesError(why));
            }
        }
        Ok(prices)
    }

    /// The estimated cost of `usage`.
    ///
    /// # Errors
    /// A model, or a kind of token that it used, has no price. No other price stands in for it.
    pub fn estimate(&self, usage: &Usage) -> Result<Amount, PricesError> {
        let mut total = 0.0;
        for (model, tokens) in usage.models() {
            let Some(price) = self.model.get(model) else {
                return Err(PricesError(format!("it has no [model.\"{model}\"]")));
            };
            for (kind, count, price) in [
                ("input", tokens.input, Some(price.input)),
                ("output", tokens.output, Some(price.output)),
                ("cache_read", tokens.cache_read, price.cache_read),
                ("cache_write", tokens.cache_write, price.cache_write),
            ] {
                match price {
                    Some(price) => total += count as f64 * price / 1e6,
                    None if count == 0 => {}
                    None => return Err(PricesError(format!("[model.\"{model}\"] has no {kind}"))),
                }
            }
        }
        Ok(Amount::new(total, &self.currency, Source::Prices))
    }
}
