//! `awr policy`.

mod draft;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use awr_model::jcs::Printable;
use awr_model::receipt::{ActorId, ActorType, parse_id};
use awr_model::{PublicKey, Timestamp};
use awr_policy::{POLICY_PATH, Signer};
use toml_edit::Datetime;

use crate::exit::{Exit, Failure};
use crate::secret::Source;
use crate::settings::Checkout;
use crate::terminal::path_text;
use crate::{files, output};
pub(super) use draft::Draft;

const TAKES_EFFECT: &str = "`awr gate --base` sees the edit once it is on the base branch";

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a commented starter policy that trusts one key
    Init(Init),
    /// Trust one more key
    Add(Add),
    /// Void every signature that a key ever made
    Revoke(Revoke),
}

// A PEM key pasted by mistake starts with a hyphen, and clap would repeat what it refuses.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("source").required(true)))]
struct Key {
    /// The key's file, private or public, or a public key itself. Only the public half is written
    #[arg(long, value_name = "FILE", group = "source", allow_hyphen_values = true)]
    key: Option<PathBuf>,

    /// The same as --key
    #[arg(value_name = "FILE", group = "source", allow_hyphen_values = true)]
    file: Option<PathBuf>,

    /// The environment variable that holds the key
    #[arg(long, value_name = "NAME", group = "source", allow_hyphen_values = true)]
    key_env: Option<OsString>,

    /// The id that the key signs under [default: its JWK's kid, or its RFC 7638 thumbprint]
    #[arg(long, value_name = "KID", allow_hyphen_values = true, value_parser = parse_id)]
    key_id: Option<String>,
}

#[derive(clap::Args)]
struct Init {
    #[command(flatten)]
    key: Key,

    /// An actor whose receipts the key may vouch for [default: agent:<key id>, as in awr run]
    #[arg(long, alias = "actor", value_name = "TYPE:ID")]
    speaks_for: Vec<ActorId>,

    /// Write to this new file [default: standard output]
    #[arg(long, short, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Add {
    #[command(flatten)]
    key: Key,

    /// An actor whose receipts the key may vouch for. It may end in *. Repeatable
    #[arg(long, alias = "actor", value_name = "TYPE:ID", required = true)]
    speaks_for: Vec<ActorId>,

    /// The person who counts as having delegated all that the key signs
    #[arg(long, value_name = "human:NAME")]
    owner: Option<ActorId>,

    /// Trust only what it signs from this time on, such as 2027-01-31T18:00:00Z
    #[arg(long, value_name = "TIME")]
    not_before: Option<Datetime>,

    /// Trust only what it signs up to this time
    #[arg(long, value_name = "TIME")]
    not_after: Option<Datetime>,

    /// The policy to edit; it is created if need be [default: .awr/policy.toml]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Revoke {
    /// A signer's key_id; or an actor such as human:NAME, for every key that is theirs or that
    /// they own; or a key's file
    #[arg(value_name = "SIGNER", allow_hyphen_values = true)]
    signer: String,

    /// The policy to edit [default: .awr/policy.toml]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    match args.command {
        Command::Init(args) => init(args)?,
        Command::Add(args) => add(args)?,
        Command::Revoke(args) => revoke(args)?,
    }
    Ok(Exit::Success)
}

fn init(args: Init) -> Result<(), Failure> {
    let mut signer = args.key.signer(&args.speaks_for)?;
    if signer.speaks_for.is_empty() {
        signer
            .speaks_for
            .push(ActorId { kind: ActorType::Agent, id: signer.key_id.clone() }.into());
    }
    let text = Draft::for_one_key(&signer)?;
    match args.output.filter(|path| !files::is_stdin(path)) {
        Some(path) => output::create(&path, &text),
        None => output::print(&text),
    }
}

fn add(args: Add) -> Result<(), Failure> {
    let mut signer = args.key.signer(&args.speaks_for)?;
    signer.owner = args.owner;
    signer.not_before = args.not_before.map(instant).transpose()?;
    signer.not_after = args.not_after.map(instant).transpose()?;

    let path = policy_to_edit(args.policy)?;
    let mut draft = Draft::open_or_start(&path)?;
    let file = path_text(&path);
    if draft.is_revoked(&signer.key) {
        let why = format!("{file} has revoked this key, which voids it under any id");
        return Err(Failure::new(Exit::Usage, why).help("`awr keygen --out FILE` makes a new one"));
    }
    match draft.signer(&signer.key_id) {
        Some(listed) if listed == signer => {
            output::note(format_args!("{file} already lists {}", described(&signer)));
        }
        Some(listed) => {
            let why = format!("{file} already has another signer {}", described(&listed));
            return Err(Failure::new(Exit::Usage, why)
                .help("edit that signer in the file, or give another --key-id"));
        }
        None => {
            draft.add(&signer);
            for (member, time) in [("not_before", args.not_before), ("not_after", args.not_after)] {
                if let Some(time) = time {
                    draft.set(&signer.key_id, member, time);
                }
            }
            draft.save()?;
            output::note(format_args!("added {} to {file}", described(&signer)));
            output::note(TAKES_EFFECT);
        }
    }
    Ok(())
}

fn instant(time: Datetime) -> Result<Timestamp, Failure> {
    Timestamp::parse(&time.to_string()).ok_or_else(|| {
        Failure::new(Exit::Usage, format_args!("{time} is no instant"))
            .help("give a date, a time and a zone, such as 2027-01-31T00:00:00Z")
    })
}

fn revoke(args: Revoke) -> Result<(), Failure> {
    let path = policy_to_edit(args.policy)?;
    let mut draft = Draft::open(&path)?;
    let mut is_changed = false;
    let signers = signers_named(&draft, &args.signer, &path)?;
    for signer in &signers {
        is_changed |= !signer.revoked;
        draft.set(&signer.key_id, "revoked", true);
    }
    if is_changed {
        draft.save()?;
    }
    for signer in &signers {
        let state = if signer.revoked { "was already" } else { "is now" };
        output::note(format_args!("{} {state} revoked", described(signer)));
    }
    if is_changed {
        output::note(TAKES_EFFECT);
    }
    Ok(())
}

/// The signers that `name` stands for: it is tried as a key id, an actor and a key, in that order.
fn signers_named(draft: &Draft, name: &str, policy: &Path) -> Result<Vec<Signer>, Failure> {
    if let Some(signer) = draft.signer(name) {
        return Ok(vec![signer]);
    }
    let all = draft.signers();
    let mut found = Vec::new();
    if let Ok(actor) = name.parse() {
        found.extend(all.iter().filter(|it| it.belongs_to(&actor)).cloned());
    }
    if found.is_empty() && (Path::new(name).is_file() || PublicKey::parse(name).is_ok()) {
        let (key, _) = public_key(Path::new(name))?;
        found = all.iter().filter(|signer| signer.key == key).cloned().collect();
    }
    if found.is_empty() {
        // The name is not repeated, in case it is a secret.
        let why = format!("{} has no signer with that key_id, actor or key", path_text(policy));
        let listed: Vec<String> = all.iter().take(20).map(described).collect();
        let more = if all.len() > listed.len() { "\n  …" } else { "" };
        return Err(Failure::new(Exit::Usage, why)
            .help(format_args!("it lists:\n  {}{more}", listed.join("\n  "))));
    }
    Ok(found)
}

impl Key {
    fn signer(&self, speaks_for: &[ActorId]) -> Result<Signer, Failure> {
        let (key, own_id) = match self.key.as_deref().or(self.file.as_deref()) {
            Some(argument) => public_key(argument)?,
            None => {
                let variable = self.key_env.as_deref().expect("clap requires one");
                Source::Variable(variable).public_half_and_id()?
            }
        };
        let key_id = self.key_id.clone().unwrap_or(own_id);
        Ok(Signer::new(key_id, key, speaks_for.iter().cloned().map(Into::into).collect()))
    }
}

/// The public half of the key in the file `argument`, or the public key that it spells; and the
/// id that it signs under by default.
fn public_key(argument: &Path) -> Result<(PublicKey, String), Failure> {
    match PublicKey::parse(&argument.to_string_lossy()) {
        Ok(key) if !argument.exists() => Ok((key.clone(), key.thumbprint())),
        _ => Source::File(argument).public_half_and_id(),
    }
}

fn policy_to_edit(named: Option<PathBuf>) -> Result<PathBuf, Failure> {
    match (named, Checkout::current()) {
        (Some(path), _) if files::is_stdin(&path) => {
            Err(Failure::new(Exit::Usage, "the policy is edited in place").help("name its file"))
        }
        (Some(path), _) => Ok(path),
        (None, Some(checkout)) => checkout.writable(POLICY_PATH),
        (None, None) => Ok(POLICY_PATH.into()),
    }
}

/// `KEY_ID (human:NAME)`, printably.
pub(super) fn described(signer: &Signer) -> String {
    let actors: Vec<_> = signer.speaks_for.iter().map(ToString::to_string).collect();
    let mut actors = actors.join(", ");
    if let Some(owner) = &signer.owner {
        actors = format!("{actors} of {owner}");
    }
    Printable::new(&format!("{} ({actors})", signer.key_id)).to_string()
}
