//! The model, tokens and cost that the command reports in a file.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use awr_model::jcs::Kind;
use awr_model::receipt::{self, Model, Money};
use awr_model::{Document, Value};
use awr_tree::label;
use tempfile::TempDir;

use super::terms;
use crate::recorder::USAGE_VARIABLE;
use crate::terminal::path_text;
use crate::{files, output};

/// Beyond this, JSON does not keep whole numbers apart.
const MAX_COUNT: f64 = 9_007_199_254_740_991.0;

/// Each count's name in a receipt, and the other names that model providers give it.
const TOKENS: [[&str; 2]; 4] = [
    ["input_tokens", "prompt_tokens"],
    ["output_tokens", "completion_tokens"],
    ["cache_read_tokens", "cache_read_input_tokens"],
    ["cache_write_tokens", "cache_creation_input_tokens"],
];

/// What the command says that it used.
#[derive(Default)]
pub(super) struct Usage {
    pub(super) model: Option<Model>,
    pub(super) tokens: Vec<receipt::Usage>,
    pub(super) cost: Option<Money>,
}

/// The file, from before the command starts.
pub(super) enum UsageFile {
    /// The user named it. If it was there already, it was last written at this time.
    Named(PathBuf, Option<SystemTime>),
    /// It may be made in this folder.
    Temporary(TempDir),
    /// There is no folder for temporary files.
    Nowhere,
}

impl UsageFile {
    /// A relative path starts at `folder`, where the command does.
    pub(super) fn prepare(named: Option<&Path>, folder: &Path) -> Self {
        if let Some(named) = named {
            let path = folder.join(named);
            let written = last_written(&path);
            return Self::Named(path, written);
        }
        let folder = tempfile::Builder::new().prefix("awr-usage-").tempdir();
        folder.map_or(Self::Nowhere, Self::Temporary)
    }

    fn path(&self) -> Option<PathBuf> {
        match self {
            Self::Named(path, _) => Some(path.clone()),
            Self::Temporary(folder) => Some(folder.path().join("usage.json")),
            Self::Nowhere => None,
        }
    }

    /// The variable that tells the command where the file is.
    pub(super) fn variable(&self) -> (&'static str, Option<OsString>) {
        (USAGE_VARIABLE, self.path().map(PathBuf::into_os_string))
    }

    /// Whatever cannot be read stays unknown, with a note: it is no reason to lose the receipt.
    pub(super) fn read(self) -> Usage {
        let (mut usage, mut faults) = (Usage::default(), Vec::new());
        let Some(path) = self.path() else { return usage };
        match (&self, last_written(&path)) {
            (Self::Temporary(_), None) => {}
            // What an earlier run left is not this one's cost.
            (Self::Named(_, before), now) if now.is_none() || now == *before => {
                faults.push("the command did not write it".to_owned());
            }
            _ => match parse(&path) {
                Ok(document) => usage = Usage::of(document.root(), &mut faults),
                Err(why) => faults.push(why),
            },
        }
        for fault in faults {
            output::note(format_args!("usage left unknown: {}: {fault}", path_text(&path)));
        }
        usage
    }
}

fn last_written(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|found| found.modified()).ok()
}

fn parse(path: &Path) -> Result<Document<'static>, String> {
    // Opening a named pipe could wait for ever.
    if !path.is_file() {
        return Err("it is not a regular file".into());
    }
    let text = files::read_text(path).map_err(|error| error.to_string())?;
    Document::parse(text).map_err(|_| "it is not one JSON value".into())
}

impl Usage {
    fn of(file: Value<'_>, faults: &mut Vec<String>) -> Self {
        let mut usage = Self::default();
        if let Some(model) = member(file, &["model"]) {
            match model.as_str().filter(|name| !name.trim().is_empty()) {
                Some(name) => {
                    let provider = file.str("provider").unwrap_or("unknown");
                    usage.model = Some(Model::new(label(provider), label(name)));
                }
                None => faults.push("model is not a name".into()),
            }
        }
        for names @ [name, _] in &TOKENS {
            let nested = file.get("usage").and_then(|usage| member(usage, names));
            let Some(count) = member(file, names).or(nested) else { continue };
            match amount(count).filter(|count| count.fract() == 0.0 && *count <= MAX_COUNT) {
                Some(count) => usage.tokens.push(receipt::Usage::new(*name, count, "token")),
                None => faults.push(format!("{name} is not a whole number of 0 or more")),
            }
        }
        if let Some(cost) = member(file, &["cost"]) {
            usage.cost = money(cost);
            if usage.cost.is_none() {
                faults.push("cost is not a currency and an amount, such as \"USD:1.25\"".into());
            }
        } else if let Some(dollars) = member(file, &["cost_usd", "total_cost_usd"]) {
            usage.cost = amount(dollars).map(|amount| Money::new("USD", amount));
            if usage.cost.is_none() {
                faults.push("the cost in USD is not a number of 0 or more".into());
            }
        }
        if usage.model.is_none()
            && usage.tokens.is_empty()
            && usage.cost.is_none()
            && faults.is_empty()
        {
            faults.push("it has no model, input_tokens, output_tokens or cost".into());
        }
        usage
    }
}

/// The first of these members that is there and not `null`.
fn member<'a>(object: Value<'a>, names: &[&str]) -> Option<Value<'a>> {
    names.iter().filter_map(|name| object.get(name)).find(|value| value.kind() != Kind::Null)
}

fn amount(value: Value<'_>) -> Option<f64> {
    value.as_f64().filter(|amount| amount.is_finite() && *amount >= 0.0)
}

/// `"USD:1.25"`, or a receipt's own `{"currency": "USD", "total": 1.25}`.
fn money(cost: Value<'_>) -> Option<Money> {
    match cost.as_str() {
        Some(text) => terms::money(text).ok(),
        None => {
            Some(Money::new(cost.str("currency")?, amount(member(cost, &["total", "amount"])?)?))
        }
    }
}
