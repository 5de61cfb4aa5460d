//! API keys, and the browser sessions made from them. Only hashes of either are stored.

use std::str::FromStr;
use std::time::Duration;

use awr_model::jcs::Printable;

use crate::db::{Sql, sql};
use crate::secret::{as_id, hashed, new_id, token};
use crate::{Error, Ledger, Party, Time, Workspace};

/// How long a session lasts.
pub const SESSION_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);
/// `oxk_` and four characters: enough to tell keys apart, and no help in guessing one.
const HINT_LENGTH: usize = 8;
const MAX_NAME_CHARACTERS: usize = 64;
/// Selects a [`Principal`] from keys that are live at the time in its one parameter.
const PRINCIPALS: &str = "SELECT k.id, k.role, k.scopes, w.number, w.id, w.name
    FROM api_keys k JOIN workspaces w ON w.number = k.workspace
    WHERE k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > ?)";

/// What a key may do in its workspace.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Read everything, and change nothing.
    Read,
    /// Read, import, and run work commands.
    #[default]
    Write,
    /// Import receipts, and nothing else.
    Upload,
}

impl Role {
    /// The role's name.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Upload => "upload",
        }
    }

    /// Whether it may see receipts, tasks and pages.
    pub fn may_read(self) -> bool {
        matches!(self, Self::Read | Self::Write)
    }

    /// Whether it may import receipts.
    pub fn may_import(self) -> bool {
        matches!(self, Self::Write | Self::Upload)
    }

    /// Whether it may make any other change.
    pub fn may_write(self) -> bool {
        self == Self::Write
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known =
            [Self::Read, Self::Write, Self::Upload].into_iter().find(|it| it.as_str() == name);
        known.ok_or_else(|| Error::Invalid("a role is read, write or upload".into()))
    }
}

/// What a new key is given. The default is a `write` key that never expires.
#[derive(Debug, Clone, Default)]
pub struct Grant {
    /// What it may do.
    pub role: Role,
    /// Its further rights, which only a `write` key can have.
    pub scopes: Vec<Scope>,
    /// Whose it is, or what it is for.
    pub name: Option<String>,
    /// When it stops working.
    pub expires_at: Option<Time>,
}

impl Grant {
    /// Checks that a key can be given this.
    ///
    /// # Errors
    /// Its name is long or unprintable, it has expired, or its role cannot use its scopes.
    pub fn check(&self) -> Result<(), Error> {
        let fault = if let Some(name) = &self.name
            && (!(1..=MAX_NAME_CHARACTERS).contains(&name.chars().count())
                || name.chars().any(Printable::escapes))
        {
            format!("a key's name is 1 to {MAX_NAME_CHARACTERS} printable characters")
        } else if self.expires_at.is_some_and(|end| end <= Time::now()) {
            "the key would have expired already".to_owned()
        } else if !self.scopes.is_empty() && !self.role.may_write() {
            "only a key with the role write can have a scope".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(fault))
    }
}

/// A right beyond those of a role.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// To record run receipts.
    GatewayDrive,
}

impl Scope {
    /// The scope's name.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::GatewayDrive => "gateway:drive",
        }
    }
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        if name == Self::GatewayDrive.as_str() {
            return Ok(Self::GatewayDrive);
        }
        Err(Error::Invalid("the only scope is gateway:drive".into()))
    }
}

/// Whoever showed a live key, or a session made from one.
#[derive(Debug, Clone)]
pub struct Principal {
    /// The key's UUID.
    pub key_id: String,
    /// The key's workspace.
    pub workspace: Workspace,
    /// The key's role.
    pub role: Role,
    scopes: String,
}

impl Principal {
    /// Whether the key has `scope`.
    pub fn has(&self, scope: Scope) -> bool {
        self.scopes.split(' ').any(|name| name == scope.as_str())
    }
}

/// What is known of an API key.
#[derive(Debug, Clone)]
pub struct ApiKey {
    /// Its UUID.
    pub id: String,
    /// Its first characters.
    pub hint: String,
    /// Its workspace's name.
    pub workspace: String,
    /// Its own name.
    pub name: Option<String>,
    /// Its role's name.
    pub role: String,
    /// When it stops working.
    pub expires_at: Option<Time>,
    /// Its scopes, with spaces between.
    pub scopes: String,
    /// When it was made.
    pub created_at: Time,
    /// When it was revoked.
    pub revoked_at: Option<Time>,
}

impl Ledger {
    /// Makes an API key and returns it, for the only time.
    ///
    /// # Errors
    /// The grant fails its [check](Grant::check).
    pub async fn create_key(&self, workspace: &Workspace, grant: &Grant) -> Result<String, Error> {
        grant.check()?;
        let key = token("oxk_")?;
        let scopes: Vec<_> = grant.scopes.iter().map(|scope| scope.as_str()).collect();
        let insert = sql("INSERT INTO api_keys VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)")
            .bind(new_id())
            .bind(workspace.number)
            .bind(hashed(&key))
            .bind(&key[..HINT_LENGTH])
            .bind(scopes.join(" "))
            .bind(Time::now().0)
            .bind(grant.name.clone())
            .bind(grant.role.as_str())
            .bind(grant.expires_at.map(Time::unix_millis));
        self.change([insert]).await.map(|_| key)
    }

    /// Every API key, oldest first.
    ///
    /// # Errors
    /// The database failed.
    pub async fn keys(&self) -> Result<Vec<ApiKey>, Error> {
        let select = sql("SELECT k.id, k.hint, w.name, k.label, k.role, k.scopes,
                k.created_at, k.expires_at, k.revoked_at
            FROM api_keys k JOIN workspaces w ON w.number = k.workspace ORDER BY k.id");
        let rows = self.database.read().await?.all(select).await?;
        let mut keys = Vec::new();
        for (id, hint, workspace, name, role, scopes, created, expires, revoked) in rows {
            let [expires_at, revoked_at] = [expires, revoked].map(|it: Option<i64>| it.map(Time));
            let created_at = Time(created);
            keys.push(ApiKey {
                id,
                hint,
                workspace,
                name,
                role,
                expires_at,
                scopes,
                created_at,
                revoked_at,
            });
        }
        Ok(keys)
    }

    /// Revokes a key, given its UUID or the key itself. Its sessions end with it.
    ///
    /// # Errors
    /// There is no such key.
    pub async fn revoke_key(&self, id_or_key: &str) -> Result<(), Error> {
        let update = sql(
            "UPDATE api_keys SET revoked_at = COALESCE(revoked_at, ?) WHERE id = ? OR hash = ?",
        );
        let update = update.bind(Time::now().0).bind(as_id(id_or_key)).bind(hashed(id_or_key));
        if self.change([update]).await? == 0 {
            return Err(Error::NotFound("key"));
        }
        Ok(())
    }

    /// Who holds `key`, if it is a live one.
    ///
    /// # Errors
    /// The database failed.
    pub async fn authenticate(&self, key: &str) -> Result<Option<Principal>, Error> {
        self.principal(sql(" AND k.hash = ?").bind(hashed(key))).await
    }

    /// Starts a session with the rights of `principal`, and returns its token.
    ///
    /// # Errors
    /// The database failed.
    pub async fn start_session(&self, principal: &Principal) -> Result<String, Error> {
        let (session, now) = (token("")?, Time::now().0);
        let sweep = sql("DELETE FROM sessions WHERE expires_at <= ?").bind(now);
        let insert = sql("INSERT INTO sessions VALUES (?, ?, ?)")
            .bind(hashed(&session))
            .bind(&*principal.key_id)
            .bind(now + SESSION_LIFETIME.as_secs().cast_signed() * 1000);
        self.change([sweep, insert]).await.map(|_| session)
    }

    /// Who holds `session`, if it and its key are live.
    ///
    /// # Errors
    /// The database failed.
    pub async fn resume_session(&self, session: &str) -> Result<Option<Principal>, Error> {
        let of_session =
            " AND k.id = (SELECT api_key FROM sessions WHERE hash = ? AND expires_at > ?)";
        let select = sql(of_session);
        self.principal(select.bind(hashed(session)).bind(Time::now().0)).await
    }

    /// Ends `session`.
    ///
    /// # Errors
    /// The database failed.
    pub async fn end_session(&self, session: &str) -> Result<(), Error> {
        let delete = sql("DELETE FROM sessions WHERE hash = ?").bind(hashed(session));
        self.change([delete]).await.map(drop)
    }

    async fn principal(&self, condition: Sql) -> Result<Option<Principal>, Error> {
        let select = sql(PRINCIPALS).bind(Time::now().0).append(condition);
        let row: Option<(_, String, _, _, _, _)> =
            self.database.read().await?.optional(select).await?;
        let Some((key_id, role, scopes, number, id, name)) = row else { return Ok(None) };
        // A role that this release does not know gives no right.
        let Ok(role) = role.parse() else { return Ok(None) };
        let workspace = Workspace { number, id, name };
        self.lanes().note_request(Party::of(&workspace));
        Ok(Some(Principal { key_id, workspace, role, scopes }))
    }
}
