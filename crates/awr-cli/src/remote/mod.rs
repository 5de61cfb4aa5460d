//! The HTTP client behind `awr push`, `awr pull` and `awr audit`. No other command opens a
//! connection to a server.

mod address;
mod client;
mod log;
mod pages;
mod retry;
mod token;

pub(crate) use client::{Answer, Client};
pub(crate) use log::RemoteLog;
pub(crate) use pages::{Labelled, Page, Pages, receipts_bar};

use crate::exit::Failure;
use address::Address;

/// The option that names a server.
#[derive(clap::Args)]
pub(crate) struct Server {
    /// The server, such as https://ledger.example.com. Its API key is read from AWR_TOKEN
    #[arg(long, value_name = "URL", env = "AWR_SERVER", hide_env_values = true)]
    server: String,
}

impl Server {
    /// A client for it. Nothing is sent yet.
    pub(crate) fn client(&self) -> Result<Client, Failure> {
        client(&self.server)
    }
}

/// A client for the server at `url`. Nothing is sent yet.
pub(crate) fn client(url: &str) -> Result<Client, Failure> {
    Client::new(Address::parse(url)?, &token::from_environment()?)
}
