//! A workspace's log, on its server.

use awr_log::audit::{Resource, Source};
use serde::Deserialize;
use ureq::http::StatusCode;

use super::{Answer, Client};
use crate::exit::Failure;

/// The log that the workspace keeps now. Nothing that it gives is checked here.
pub(crate) struct RemoteLog<'a> {
    client: &'a Client,
    /// What the server calls it. It is not yet safe to print.
    pub(crate) origin: String,
    path: String,
}

#[derive(Deserialize)]
struct Described {
    origin: String,
}

impl<'a> RemoteLog<'a> {
    /// The answer has a key and a URL too. A key must be pinned, and ours follows no server's URL.
    pub(crate) fn of(client: &'a Client) -> Result<Self, Failure> {
        let Described { origin } = client.get("/log")?.json()?;
        let id = origin.rsplit('/').next().unwrap_or_default();
        if id.len() != 32 || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Answer::unexpected());
        }
        Ok(Self { client, path: format!("/log/{id}"), origin })
    }

    /// Whether the workspace has started another log since. Its receipts then come with their
    /// places in that one.
    pub(crate) fn is_replaced(&self) -> Result<bool, Failure> {
        Ok(Self::of(self.client)?.origin != self.origin)
    }
}

impl Source for RemoteLog<'_> {
    type Error = Failure;

    fn get(&self, resource: Resource) -> Result<Option<Vec<u8>>, Failure> {
        let path = match resource {
            Resource::Start | Resource::Checkpoint => format!("{}/checkpoint", self.path),
            Resource::Witnessed => format!("{}/witnessed", self.path),
            Resource::Tile(tile) => format!("{}/{tile}", self.path),
            Resource::Erasure(index) => format!("/work-ledger/erasures/{index}"),
        };
        let answer = self.client.get(&path)?;
        if answer.status == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        Ok(Some(answer.success()?.body))
    }
}
