//! API keys, and the browser sessions made from them. Only hashes of either are stored.

use std::str::FromStr;
use std::time::Duration;

use crate::db::{Sql, sql};
use crate::secret::{as_id, hashed, new_id, token};
use crate::{Error, Ledger, Time, Workspace};

/// How long a session lasts.
pub const SESSION_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);
/// `oxk_` and four characters: enough to tell keys apart, and no help in guessing one.
const HINT_LENGTH: usize = 8;
/// Selects a [`Principal`] from keys that are not revoked.
const PRINCIPALS: &str = "SELECT k.id, k.scopes, w.number, w.id, w.name
    FROM api_keys k JOIN workspaces w ON w.number = k.workspace WHERE k.revoked_at IS NULL";

/// A right beyond those that every key has in its workspace.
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
        Some(Self::GatewayDrive)
            .filter(|scope| scope.as_str() == name)
            .ok_or_else(|| Error::Invalid("the only scope is gateway:drive".into()))
    }
}

/// Whoever showed a live key, or a session made from one.
#[derive(Debug, Clone)]
pub struct Principal {
    /// The key's UUID.
    pub key_id: String,
    /// The key's workspace.
    pub workspace: Workspace,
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
    /// The database failed.
    pub async fn create_key(
        &self,
        workspace: &Workspace,
        scopes: &[Scope],
    ) -> Result<String, Error> {
        let key = token("oxk_")?;
        let scopes: Vec<_> = scopes.iter().map(|scope| scope.as_str()).collect();
        let insert = sql("INSERT INTO api_keys VALUES (?, ?, ?, ?, ?, ?, NULL)")
            .bind(new_id())
            .bind(workspace.number)
            .bind(hashed(&key))
            .bind(&key[..HINT_LENGTH])
            .bind(scopes.join(" "))
            .bind(Time::now().0);
        self.change([insert]).await.map(|_| key)
    }

    /// Every API key, oldest first.
    ///
    /// # Errors
    /// The database failed.
    pub async fn keys(&self) -> Result<Vec<ApiKey>, Error> {
        let select = sql("SELECT k.id, k.hint, w.name, k.scopes, k.created_at, k.revoked_at
            FROM api_keys k JOIN workspaces w ON w.number = k.workspace ORDER BY k.id");
        let rows = self.database.read().await?.all(select).await?.into_iter();
        let read = |(id, hint, workspace, scopes, created, revoked): (_, _, _, _, _, Option<_>)| {
            let (created_at, revoked_at) = (Time(created), revoked.map(Time));
            ApiKey { id, hint, workspace, scopes, created_at, revoked_at }
        };
        Ok(rows.map(read).collect())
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
        (self.change([update]).await? > 0).then_some(()).ok_or(Error::NotFound("key"))
    }

    /// Who holds `key`, if it is a live one.
    ///
    /// # Errors
    /// The database failed.
    pub async fn authenticate(&self, key: &str) -> Result<Option<Principal>, Error> {
        self.principal(sql(PRINCIPALS).push(" AND k.hash = ?").bind(hashed(key))).await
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
        let select = sql(PRINCIPALS).push(of_session);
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

    async fn principal(&self, select: Sql) -> Result<Option<Principal>, Error> {
        let row = self.database.read().await?.optional(select).await?;
        Ok(row.map(|(key_id, scopes, number, id, name)| Principal {
            key_id,
            scopes,
            workspace: Workspace { number, id, name },
        }))
    }
}
