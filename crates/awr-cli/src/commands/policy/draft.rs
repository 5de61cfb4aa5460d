//! A policy file that is being edited. Its comments and layout are kept.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use awr_model::PublicKey;
use awr_model::jcs::Printable;
use awr_model::receipt::ActorId;
use awr_policy::{Policy, Signer};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, TableLike, Value};

use crate::exit::{Exit, Failure};
use crate::terminal::path_text;
use crate::{files, output, policy_file};

/// How a repository's policy starts. Its signers follow.
const STARTER: &str = include_str!("starter.toml");
/// What stands before and after the signer in the policy of `awr policy init`. It ends in
/// `[require]`, to which scripts append, and suggests only rules that work without a base.
const ONE_KEY_START: &str =
    "# Whose keys are trusted, and what `awr gate` requires. `awr-verify --trust` reads it too.\n";
const ONE_KEY_END: &str = include_str!("one-key.toml");

pub(crate) struct Draft {
    path: PathBuf,
    document: DocumentMut,
    /// The file's text, unless the file is new.
    original: Option<String>,
}

/// The table of a new signer. A window is [set](Draft::set) afterwards, as the user spelled it.
fn table_for(signer: &Signer) -> Table {
    let actors =
        signer.speaks_for.iter().map(|it| it.as_actor().map_or("*".into(), ActorId::to_string));
    let mut table = Table::new();
    table["key_id"] = toml_edit::value(&signer.key_id);
    table["key"] = toml_edit::value(signer.key.to_string());
    table["speaks_for"] = toml_edit::value(Array::from_iter(actors));
    if let Some(owner) = &signer.owner {
        table["owner"] = toml_edit::value(owner.to_string());
    }
    table
}

impl Draft {
    /// A new file of this text, which has no signer yet.
    fn start(path: &Path, text: &str) -> Self {
        let document = text.parse().expect("the starters are TOML");
        Self { path: path.into(), document, original: None }
    }

    /// The text of a commented policy that trusts one key.
    pub(crate) fn for_one_key(signer: &Signer) -> Result<String, Failure> {
        let mut draft = Self::start(Path::new(""), ONE_KEY_START);
        draft.add(signer);
        Ok(draft.text()? + ONE_KEY_END)
    }

    /// The policy at `path`, which must be sound.
    pub(crate) fn open(path: &Path) -> Result<Self, Failure> {
        // For its errors, which show the line at fault.
        policy_file::load(path)?;
        let text = files::read_text(path).map_err(|error| refused(path, error))?;
        let document = text.parse().map_err(|error| refused(path, error))?;
        Ok(Self { path: path.into(), document, original: Some(text) })
    }

    /// The policy at `path`, or the starter if there is no such file.
    pub(crate) fn open_or_start(path: &Path) -> Result<Self, Failure> {
        if path.exists() { Self::open(path) } else { Ok(Self::start(path, STARTER)) }
    }

    pub(crate) fn is_new(&self) -> bool {
        self.original.is_none()
    }

    /// None while the text is no sound policy, as a new one is not. Nothing unsound is ever saved.
    pub(crate) fn signers(&self) -> Vec<Signer> {
        let policy = Policy::parse(&self.document.to_string());
        policy.map(|policy| policy.signers().list().to_vec()).unwrap_or_default()
    }

    /// The signer with this id.
    pub(crate) fn signer(&self, key_id: &str) -> Option<Signer> {
        self.signers().into_iter().find(|signer| signer.key_id == key_id)
    }

    /// Whether the key is revoked under any id, which voids it under all.
    pub(crate) fn is_revoked(&self, key: &PublicKey) -> bool {
        self.signers().iter().any(|signer| signer.revoked && signer.key == *key)
    }

    /// Adds a signer at the very end of the file. Anywhere else it could come between a table and
    /// its commented-out members, such as `# revoked = true`, which would then be the new key's.
    pub(crate) fn add(&mut self, signer: &Signer) {
        let mut table = table_for(signer);
        if let Some(signers) = self.document.get_mut("signer").and_then(Item::as_array_mut) {
            signers.push(table.into_inline_table());
            return;
        }
        let mut before = self.document.trailing().as_str().unwrap_or_default().to_owned();
        if !before.is_empty() && !before.ends_with('\n') {
            before.push('\n');
        }
        before.push('\n');
        self.document.set_trailing("");
        table.decor_mut().set_prefix(before);
        table.set_position(Some(isize::MAX));
        let signers = self.document.entry("signer").or_insert(ArrayOfTables::new().into());
        signers.as_array_of_tables_mut().expect("a sound policy's signers are tables").push(table);
    }

    /// Sets one member of the signer with this id, and keeps the comment beside it.
    pub(crate) fn set(&mut self, key_id: &str, member: &str, value: impl Into<Value>) {
        let mut value = value.into();
        let Some(table) = self.table_of(key_id) else { return };
        match table.get_mut(member).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => {
                table.insert(member, value.into());
            }
        }
    }

    fn table_of(&mut self, key_id: &str) -> Option<&mut dyn TableLike> {
        let mut tables: Vec<&mut dyn TableLike> = Vec::new();
        match self.document.get_mut("signer")? {
            Item::ArrayOfTables(signers) => {
                for table in signers.iter_mut() {
                    tables.push(table);
                }
            }
            inline => {
                for value in inline.as_array_mut()?.iter_mut() {
                    tables.push(value.as_inline_table_mut()?);
                }
            }
        }
        tables.into_iter().find(|table| table.get("key_id").and_then(Item::as_str) == Some(key_id))
    }

    /// The edited text, which is known to be a sound policy.
    pub(crate) fn text(&self) -> Result<String, Failure> {
        let mut text = self.document.to_string();
        if self.original.as_ref().is_some_and(|original| original.contains("\r\n")) {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        match Policy::parse(&text) {
            Ok(_) => Ok(text),
            Err(error) => {
                let error = error.to_string();
                let why = format!("the policy would be unusable: {}", Printable::new(&error));
                Err(Failure::new(Exit::Usage, why))
            }
        }
    }

    /// Writes the file, whole or not at all.
    pub(crate) fn save(&self) -> Result<(), Failure> {
        let text = self.text()?;
        output::create_folder(output::folder(&self.path))?;
        output::write(Some(&self.path), &text)
    }
}

fn refused(path: &Path, why: impl Display) -> Failure {
    Failure::new(Exit::Usage, format_args!("cannot edit the policy {}: {why}", path_text(path)))
}
