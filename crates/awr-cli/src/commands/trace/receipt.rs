//! `awr trace receipt`.

use std::path::PathBuf;

use awr_model::receipt::ActorId;
use awr_record::{TraceError, TraceTerms};
use awr_tree::Git;

use super::Spans;
use crate::exit::{Exit, Failure};
use crate::secret::Secret;
use crate::settings::Checkout;
use crate::store::{self, Store};
use crate::terminal::path_text;
use crate::{files, output, recorder, spans};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    spans: Spans,

    /// Who did the work, as TYPE:ID [default: the agent or else the service that the spans name]
    #[arg(long, value_name = "TYPE:ID")]
    actor: Option<ActorId>,

    /// What was asked [default: the tools that were used]
    #[arg(long, value_name = "TEXT")]
    intent: Option<String>,

    /// Who set the agent to work [default: you, if the key of `awr init` signs]
    #[arg(long, value_name = "TYPE:ID")]
    delegated_by: Option<ActorId>,

    /// Prices for an estimate, if the spans state no cost [default: .awr/prices.toml]
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,

    #[command(flatten)]
    secret: Secret,

    /// The receipt's file, which must be new, or - [default: a new file in .awr/receipts/]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let signer = args.secret.agent()?.ok_or_else(|| {
        Failure::new(Exit::Usage, "no signing key was given")
            .help("run `awr init` in this repository, or give --key FILE")
    })?;
    let checkout = Checkout::current();
    let mut terms = TraceTerms::new(store::new_id(), recorder::now());
    terms.trace_id = args.spans.trace_id;
    terms.actor = args.actor.map(Into::into);
    terms.intent = args.intent;
    terms.delegated_by = args.delegated_by.or(signer.owner).map(Into::into);
    terms.prices = match (&args.prices, &checkout) {
        (Some(path), _) => Some(recorder::read_prices(path)?),
        (None, Some(checkout)) => recorder::prices_at(&checkout.top)?,
        (None, None) => None,
    };

    let mut read = awr_record::Spans::default();
    spans::read_each(&args.spans.paths, |file| read.read(file))?;
    let receipts = read.receipts(terms).map_err(failure)?;
    if let Some(why) = receipts.missing_price {
        output::note(format_args!("the cost is unknown, by the price file: {why}"));
    }
    let mut parts = Vec::new();
    let finished = receipts.drafts.finish().map_err(|error| {
        Failure::new(Exit::Usage, error.to_string().trim_end()).help("correct that option")
    })?;
    for part in finished {
        parts.push(store::signed_part(part, Some(&signer.identity))?);
    }

    if args.output.as_deref().is_some_and(files::is_stdin) {
        parts.iter().try_for_each(|part| output::print(&part.text))?;
        return Ok(Exit::Success);
    }
    if let Some(path) = args.output.as_deref().filter(|path| path.symlink_metadata().is_ok()) {
        let why = format!("will not overwrite {}: it already exists", path_text(path));
        return Err(Failure::new(Exit::Usage, why).help("name a new file with --output"));
    }
    let repository = checkout
        .map(|it| Git::default().covering(&it.top))
        .transpose()
        .map_err(recorder::git_failure)?
        .flatten();
    let store = repository.as_ref().map_or_else(|| Store::in_folder("".as_ref()), Store::of);
    let here = std::env::current_dir().unwrap_or_default();
    for path in store.save(&parts, args.output.as_deref())? {
        let shown = path_text(path.strip_prefix(&here).unwrap_or(&path));
        output::note(format_args!("wrote the receipt {shown}"));
    }
    Ok(Exit::Success)
}

fn failure(error: TraceError) -> Failure {
    match error {
        TraceError::Spans(error) => spans::failure(error),
        TraceError::SeveralTraces(_) => Failure::new(Exit::Usage, error)
            .help("choose one with --trace-id; `awr trace root SPANS` lists them"),
        TraceError::Unnamed => Failure::new(Exit::Usage, error).help("name it with --trace-id"),
        _ => Failure::new(Exit::Invalid, error)
            .help("for other spans, add a commitment to your own receipt with `awr trace commit`"),
    }
}
