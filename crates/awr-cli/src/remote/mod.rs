//! The HTTP client behind `awr push` and `awr pull`. No other command opens a connection to a server.

mod address;
mod client;
mod retry;
mod token;

pub(crate) use client::{Answer, Client};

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
        Client::new(Address::parse(&self.server)?, &token::from_environment()?)
    }
}
