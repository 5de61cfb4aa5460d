//! Where a key may be sent: over TLS, or to this machine.

use std::fmt;
use std::net::{IpAddr, ToSocketAddrs};

use ureq::http::Uri;

use crate::exit::{Exit, Failure};

/// A server's base URL, to which it is safe to send a key. It is ASCII and has no password.
pub(super) struct Address {
    base: String,
    pub(super) uses_tls: bool,
    pub(super) is_loopback: bool,
}

impl Address {
    /// It is parsed by the HTTP client's own parser, so the two agree on which host it names.
    /// No error quotes it, since it may hold a password.
    pub(super) fn parse(text: &str) -> Result<Self, Failure> {
        let uri: Uri = text.trim().parse().map_err(|_| refused("it is not a URL"))?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) =
            (uri.scheme_str(), uri.authority())
        else {
            return Err(refused("it does not start with https:// or http://"));
        };
        if authority.as_str().contains('@') {
            return Err(refused("it holds a user name or password; the key goes in AWR_TOKEN"));
        }
        if uri.query().is_some() || !text.is_ascii() {
            return Err(refused("it has a query, or a character that is not ASCII"));
        }
        let host = authority.host();
        if host.is_empty() || (authority.as_str() != host && authority.port_u16().is_none()) {
            return Err(refused("its host or its port is not valid"));
        }

        let (uses_tls, is_loopback) = (scheme == "https", is_loopback(host));
        if !uses_tls && !is_loopback {
            let why =
                format!("will not send a key to {host} over plain HTTP, where others can read it");
            return Err(Failure::new(Exit::Usage, why)
                .help("use https://, or reach the server on 127.0.0.1 through an SSH tunnel"));
        }
        // Other clients of the API are given its prefix too.
        let path = uri.path().trim_end_matches('/');
        let path = path.strip_suffix("/api/v1").unwrap_or(path);
        Ok(Self { base: format!("{scheme}://{authority}{path}"), uses_tls, is_loopback })
    }
}

/// Of names, only `localhost` counts: what any other resolves to can change before we connect.
fn is_loopback(host: &str) -> bool {
    if let Ok(address) = host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>() {
        return address.is_loopback();
    }
    if !host.eq_ignore_ascii_case("localhost") {
        return false;
    }
    match (host, 0).to_socket_addrs() {
        Ok(mut found) => found.all(|address| address.ip().is_loopback()),
        Err(_) => false,
    }
}

fn refused(why: &str) -> Failure {
    Failure::new(Exit::Usage, format_args!("cannot use --server: {why}"))
        .help("give the server's address, such as https://ledger.example.com")
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.base)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_reaches_only_this_machine() {
        for url in
            ["http://127.0.0.1:1", "http://127.8.9.1", "http://[::1]:1", "HTTP://LocalHost:1"]
        {
            assert!(Address::parse(url).is_ok_and(|address| address.is_loopback), "{url}");
        }
        for url in [
            "http://ledger.example",
            "http://192.0.2.1",
            "http://0.0.0.0:1",
            "http://[2001:db8::1]",
            "http://localhost.example",
            "http://127.0.0.1.example",
            "http://127.0.0.1@ledger.example",
            "http://127.0.0.1:1@ledger.example",
            "http://ledger.example#@127.0.0.1",
            "http://ledger.example\\@127.0.0.1",
            "https://user:secret@ledger.example",
            "http://127.0.0.1:99999",
            "ftp://127.0.0.1",
            "127.0.0.1:1",
        ] {
            assert!(Address::parse(url).is_err(), "{url}");
        }
    }

    #[test]
    fn a_path_is_kept_without_the_apis_own_prefix() {
        for url in
            ["https://a.example/awr", "https://a.example/awr/", "https://a.example/awr/api/v1/"]
        {
            assert_eq!(Address::parse(url).unwrap().to_string(), "https://a.example/awr");
        }
    }
}
