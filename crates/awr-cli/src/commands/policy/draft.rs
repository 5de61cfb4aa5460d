//! A policy file that is being edited. Its comments and layout are kept.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use awr_model::PublicKey;
use awr_model::jcs::Printable;
use awr_policy::Policy;
use toml_edit::{Array, ArrayOfTables, Datetime, DocumentMut, Item, Table, TableLike, Value};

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

/// One `[[signer]]` table. Actors are as the file spells them, `*` included.
#[derive(Clone, PartialEq)]
pub(crate) struct Signer {
    pub(crate) key_id: String,
    pub(crate) key: PublicKey,
    pub(crate) speaks_for: Vec<String>,
    pub(crate) owner: Option<String>,
    pub(crate) not_before: Option<Datetime>,
    pub(crate) not_after: Option<Datetime>,
    pub(crate) revoked: bool,
}

pub(crate) struct Draft {
    path: PathBuf,
    document: DocumentMut,
    /// The file's text, unless the file is new.
    original: Option<String>,
}

impl Signer {
    pub(crate) fn new(key_id: String, key: PublicKey, speaks_for: Vec<String>) -> Self {
        Self {
            key_id,
            key,
            speaks_for,
            owner: None,
            not_before: None,
            not_after: None,
            revoked: false,
        }
    }

    /// Whether this is one of `actor`'s own keys, or a key of that person's agents.
    pub(crate) fn belongs_to(&self, actor: &str) -> bool {
        self.owner.as_deref() == Some(actor) || self.speaks_for.iter().any(|it| it == actor)
    }

    fn read(table: &dyn TableLike) -> Option<Self> {
        let actors = table.get("speaks_for")?.as_array()?;
        Some(Self {
            key_id: table.get("key_id")?.as_str()?.into(),
            key: PublicKey::parse(table.get("key")?.as_str()?).ok()?,
            speaks_for: actors.iter().filter_map(Value::as_str).map(String::from).collect(),
            owner: table.get("owner").and_then(Item::as_str).map(String::from),
            not_before: table.get("not_before").and_then(Item::as_datetime).copied(),
            not_after: table.get("not_after").and_then(Item::as_datetime).copied(),
            revoked: table.get("revoked").and_then(Item::as_bool).unwrap_or(false),
        })
    }

    fn table(&self) -> Table {
        let mut table = Table::new();
        table["key_id"] = toml_edit::value(&self.key_id);
        table["key"] = toml_edit::value(self.key.to_string());
        table["speaks_for"] = toml_edit::value(Array::from_iter(&self.speaks_for));
        if let Some(owner) = &self.owner {
            table["owner"] = toml_edit::value(owner);
        }
        if let Some(start) = self.not_before {
            table["not_before"] = toml_edit::value(start);
        }
        if let Some(end) = self.not_after {
            table["not_after"] = toml_edit::value(end);
        }
        table
    }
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

    pub(crate) fn signers(&self) -> Vec<Signer> {
        match self.document.get("signer") {
            Some(Item::ArrayOfTables(tables)) => {
                tables.iter().filter_map(|table| Signer::read(table)).collect()
            }
            Some(Item::Value(Value::Array(values))) => {
                values.iter().filter_map(|value| Signer::read(value.as_inline_table()?)).collect()
            }
            _ => Vec::new(),
        }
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
        let mut table = signer.table();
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
