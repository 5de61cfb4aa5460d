//! `awr init`.

mod agents;
mod git;
mod keys;
mod name;
mod signers;

use std::path::PathBuf;

use awr_model::receipt::ActorId;
use awr_policy::POLICY_PATH;
use awr_tree::Git;

use super::policy::Draft;
use crate::exit::{Exit, Failure};
use crate::output;
use crate::recorder::Recorder;
use crate::settings::{self, Checkout, Settings};
use crate::store::Store;
use keys::Keys;

/// Where GitHub finds the workflow, from the top of the repository.
const WORKFLOW: &str = ".github/workflows/awr.yml";
const WORKFLOW_TEXT: &str = include_str!("workflow.yml");

const AFTER_HELP: &str = "\
Example:
  awr init --agent claude --github

It makes two keys in $XDG_CONFIG_HOME/awr or ~/.config/awr, one for you and one for your agents,
and lists both in .awr/policy.toml. It replaces no key, and can be run again at any time.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Args {
    #[command(flatten)]
    agents: agents::Args,

    /// Your name in receipts, as in human:NAME [default: as before, or from Git's user.name]
    #[arg(long, value_name = "NAME", value_parser = settings::person_named)]
    name: Option<ActorId>,

    /// Your own key: a private key, or the .pub file of an Ed25519 key in ssh-agent
    /// [default: as before, or a new one]
    // A PEM key pasted by mistake starts with a hyphen, and clap would repeat what it refuses.
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    key: Option<PathBuf>,

    /// Also write .github/workflows/awr.yml, which gates every pull request
    #[arg(long)]
    github: bool,
}

/// What the user is told. Their own text in it must already be printable.
#[derive(Default)]
pub(super) struct Steps {
    /// What was done, or found done.
    pub(super) did: Vec<String>,
    /// What is left to the user.
    pub(super) next: Vec<String>,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let checkout = Checkout::current().ok_or_else(|| {
        Failure::new(Exit::Usage, "this is not a Git working tree")
            .help("go to your project's folder, or run `git init` first")
    })?;
    if args.agents.is_removal() {
        return args.agents.remove(&checkout);
    }
    let edits = args.agents.plan(&checkout)?;
    let mut policy = Draft::open_or_start(&checkout.writable(POLICY_PATH)?)?;
    let workflow = if args.github { Some(checkout.writable(WORKFLOW)?) } else { None };

    // The user's own copy of the settings carries their choices into the next repository.
    let folder = keys::folder(&checkout)?;
    let users_file = folder.join(settings::FILE_NAME);
    let earlier = match Settings::load(&checkout)? {
        Some(settings) => Some(settings),
        None => Settings::read(&users_file)?,
    };

    let is_choice = args.name.is_some() || args.key.is_some();

    let mut steps = Steps::default();
    let keys = Keys::prepare(args.key.as_deref(), earlier.as_ref(), &folder, &checkout)?;
    let person = match args.name {
        Some(person) => person,
        None => name::choose(&policy, &keys, earlier.as_ref())?,
    };
    keys.describe(&person, &mut steps);
    let is_policy_changed = signers::list(&mut policy, &person, &keys, &mut steps)?;
    if is_policy_changed {
        policy.save()?;
    }

    if let Ok(Some(repository)) = Git::default().covering(&checkout.top) {
        Store::of(&repository).write_attributes();
    }

    let settings = Settings { person, person_key: keys.person.path, agent_key: keys.agent.path };
    settings.write(&checkout.settings_file())?;
    if is_choice || !users_file.exists() {
        settings.write(&users_file)?;
    }

    let base = git::base_branch();
    if policy.is_new() {
        let paths = [&[".awr"][..], &agents::changed_files(&edits)].concat().join(" ");
        steps.next.push(format!(
            "Commit .awr to your base branch: the gate reads the policy from there.\n\
             git add {paths} && git commit -m 'Add the receipt policy'"
        ));
    } else if is_policy_changed {
        steps.next.push(format!(
            "Your keys count once this edit of {POLICY_PATH} is on the base branch. Push it on a\n\
             branch of its own; someone who is already trusted then signs it there with\n\
             awr claim --base {base}"
        ));
    }
    if !policy.is_new() {
        for name in agents::changed_files(&edits) {
            steps.next.push(format!("Commit {name}, and sign it with `awr claim --base {base}`."));
        }
    }
    let has_hooks = args.agents.apply(edits, &Recorder::new(checkout), &mut steps)?;
    if let Some(path) = workflow {
        write_workflow(path, &mut steps)?;
    }
    let work =
        if has_hooks { "let your agent work" } else { "record work with `awr run -- COMMAND`" };
    steps.next.push(format!(
        "On a branch, {work}, and sign your own edits with\n\
         `awr claim --base {base}`. Then `awr gate --base {base}` judges the change."
    ));
    output::print(&steps.text())?;
    Ok(Exit::Success)
}

fn write_workflow(path: PathBuf, steps: &mut Steps) -> Result<(), Failure> {
    if let Ok(existing) = std::fs::read_to_string(&path) {
        if existing.lines().eq(WORKFLOW_TEXT.lines()) {
            steps.did.push(format!("{WORKFLOW} is already there"));
        } else {
            steps.did.push(format!("Kept your own {WORKFLOW}; delete it first to get a new one"));
        }
        return Ok(());
    }
    output::create_folder(output::folder(&path))?;
    output::create(&path, WORKFLOW_TEXT)?;
    steps.did.push(format!("Wrote {WORKFLOW}"));
    steps.next.push(format!(
        "Commit {WORKFLOW} to the base branch. On GitHub, make its `gate` job a required\n\
         check, and set the repository variables AWR_GIT_URL and AWR_GIT_REV to the Git URL\n\
         of awr's source and the commit to build."
    ));
    Ok(())
}

impl Steps {
    fn text(&self) -> String {
        let mut text = self.did.join("\n") + "\n\nNext:\n";
        for step in &self.next {
            text += &format!("- {}\n", step.replace('\n', "\n  "));
        }
        text
    }
}
