//! Which receipts are asked for.

use std::path::{Component, Path, PathBuf};

use awr_model::changes::Change;
use awr_model::jcs::Printable;
use awr_model::receipt::ActorId;
use awr_model::{Standing, Timestamp, Value, marks};
use awr_report::totals::Work;
use globset::{Candidate, GlobBuilder, GlobSet, GlobSetBuilder};

use super::commit::Commit;
use crate::exit::{Exit, Failure};
use crate::settings::Checkout;

#[derive(clap::Args)]
#[group(id = "filters")]
pub(super) struct Args {
    /// Work that ended on this UTC day or later: 2027-01-31, or a time such as 2027-01-31T18:00:00Z
    #[arg(long, value_name = "DATE", value_parser = start)]
    since: Option<i64>,

    /// Work that ended on this UTC day or earlier, or by this time
    #[arg(long, value_name = "DATE", value_parser = end)]
    until: Option<i64>,

    /// Work by this actor. It may end in *. Repeatable
    #[arg(long, value_name = "TYPE:ID")]
    actor: Vec<ActorId>,

    /// Work that this person did or delegated. It may end in *. Repeatable
    #[arg(long, value_name = "NAME")]
    person: Vec<String>,

    /// Work by this model. It may end in *. Repeatable
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,

    /// Work that changed this file, folder or quoted glob, from the current folder. Repeatable
    #[arg(long, value_name = "PATH")]
    path: Vec<PathBuf>,

    /// Work whose changes this commit holds, also after a squash or a merge
    #[arg(long, value_name = "REV")]
    commit: Option<String>,

    /// Receipts with one of these verdicts, such as unsigned,untrusted
    #[arg(long, value_name = "VERDICT", value_delimiter = ',', value_parser = verdict)]
    verdict: Vec<Standing>,

    /// The same as --verdict trusted
    #[arg(long, conflicts_with = "verdict")]
    trusted: bool,
}

pub(super) struct Filter {
    since: Option<i64>,
    until: Option<i64>,
    actors: Vec<String>,
    people: Vec<String>,
    models: Vec<String>,
    verdicts: Vec<Standing>,
    paths: Option<GlobSet>,
    pub(super) commit: Option<Commit>,
}

impl Filter {
    pub(super) fn new(args: &Args, checkout: Option<&Checkout>) -> Result<Self, Failure> {
        if args.until.is_some() && args.until < args.since {
            return Err(Failure::new(Exit::Usage, "--until is before --since"));
        }
        let mut people = Vec::new();
        for name in &args.person {
            people.push(format!("human:{}", name.strip_prefix("human:").unwrap_or(name)));
        }
        Ok(Self {
            since: args.since,
            until: args.until,
            actors: args.actor.iter().map(ActorId::to_string).collect(),
            people,
            models: args.model.clone(),
            verdicts: if args.trusted { vec![Standing::Trusted] } else { args.verdict.clone() },
            paths: if args.path.is_empty() { None } else { Some(globs(&args.path, checkout)?) },
            commit: args.commit.as_deref().map(Commit::read).transpose()?,
        })
    }

    /// Whether any filter looks at the files that a receipt changed.
    pub(super) fn reads_changes(&self) -> bool {
        self.paths.is_some() || self.commit.is_some()
    }

    /// Whether the work passes every filter but those for paths and a commit.
    pub(super) fn admits(&self, work: &Work) -> bool {
        self.since.is_none_or(|start| start <= work.completed)
            && self.until.is_none_or(|end| work.completed <= end)
            && matches_any(&self.actors, Some(&work.actor))
            && matches_any(&self.people, work.person.as_deref())
            && matches_any(&self.models, work.model.as_deref())
            && (self.verdicts.is_empty() || self.verdicts.contains(&work.standing))
    }

    /// Whether invalid receipts are listed. They have no date, actor or path to pass a filter with.
    pub(super) fn admits_invalid(&self) -> bool {
        self.since.is_none()
            && self.until.is_none()
            && self.actors.is_empty()
            && self.people.is_empty()
            && self.models.is_empty()
            && !self.reads_changes()
            && (self.verdicts.is_empty() || self.verdicts.contains(&Standing::Invalid))
    }

    /// Whether the receipt changed one of the paths, or names one as an artifact.
    pub(super) fn admits_paths(&self, receipt: Value<'_>, changes: &[Change]) -> bool {
        let Some(paths) = &self.paths else { return true };
        for change in changes {
            if paths.is_match_candidate(&Candidate::from_bytes(&change.path)) {
                return true;
            }
        }
        for reference in receipt.items("artifacts").filter_map(|artifact| artifact.get("ref")) {
            if reference.str("type") == Some(marks::FILE)
                && reference.str("id").is_some_and(|path| paths.is_match(path))
            {
                return true;
            }
        }
        false
    }
}

fn matches_any(patterns: &[String], name: Option<&str>) -> bool {
    let Some(name) = name else { return patterns.is_empty() };
    patterns.is_empty()
        || patterns.iter().any(|pattern| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == pattern,
        })
}

/// Each path as itself, as a folder and as a glob, since a file may well be named `[id].tsx`.
fn globs(paths: &[PathBuf], checkout: Option<&Checkout>) -> Result<GlobSet, Failure> {
    let mut set = GlobSetBuilder::new();
    for path in paths {
        let path = spelled_from_top(path, checkout)?;
        for pattern in [globset::escape(&path), path] {
            let below = if pattern.is_empty() { "**".into() } else { format!("{pattern}/**") };
            for pattern in [pattern, below] {
                let mut builder = GlobBuilder::new(&pattern);
                // What is no glob, such as `a[1`, is still a path.
                if let Ok(glob) = builder.literal_separator(true).backslash_escape(false).build() {
                    set.add(glob);
                }
            }
        }
    }
    set.build().map_err(|error| Failure::new(Exit::Usage, format!("cannot use --path: {error}")))
}

/// `path` as receipts spell it: from the top of the repository, with `/` between its parts.
fn spelled_from_top(path: &Path, checkout: Option<&Checkout>) -> Result<String, Failure> {
    let here = std::env::current_dir().unwrap_or_default();
    let mut whole = PathBuf::new();
    for part in here.join(path).components() {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    let Ok(inside) = whole.strip_prefix(checkout.map_or(&here, |checkout| &checkout.top)) else {
        let path = path.to_string_lossy();
        let why = format!("--path {} is outside the repository", Printable::new(&path));
        return Err(Failure::new(Exit::Usage, why));
    };
    let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
    Ok(parts.join("/"))
}

fn start(text: &str) -> Result<i64, &'static str> {
    instant(text, "T00:00:00Z")
}

fn end(text: &str) -> Result<i64, &'static str> {
    instant(text, "T23:59:59.999Z")
}

/// A time, or else a date at `time_of_day`, in milliseconds since 1970.
fn instant(text: &str, time_of_day: &str) -> Result<i64, &'static str> {
    match Timestamp::parse(text).or_else(|| Timestamp::parse(&format!("{text}{time_of_day}"))) {
        Some(time) => Ok(time.unix_millis()),
        None => Err("expected a date such as 2027-01-31, or a time such as 2027-01-31T18:00:00Z"),
    }
}

fn verdict(name: &str) -> Result<Standing, String> {
    Standing::named(name).ok_or_else(|| {
        format!("expected one of {}", Standing::ALL.map(Standing::as_str).join(", "))
    })
}
