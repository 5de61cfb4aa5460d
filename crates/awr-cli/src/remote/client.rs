//! Requests that carry the key. Each is safe to send twice, and is sent again when that may help.

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use awr_model::MAX_BYTES;
use awr_model::jcs::Printable;
use serde::de::DeserializeOwned;
use ureq::http::header::{AUTHORIZATION, CONTENT_TYPE};
use ureq::http::{HeaderMap, HeaderValue, StatusCode};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Error};

use super::address::Address;
use super::retry::{self, Backoff};
use crate::exit::{Exit, Failure};
use crate::output;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// For a connection that has gone silent. The server answers any request within two minutes.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(150);
/// A page of receipts may end with one of the largest size.
const MAX_ANSWER_BYTES: u64 = 2 * MAX_BYTES as u64;

pub(crate) struct Client {
    agent: Agent,
    address: Address,
    authorization: HeaderValue,
    has_answered: AtomicBool,
    has_told_of_waiting: AtomicBool,
}

/// A whole answer.
pub(crate) struct Answer {
    pub(crate) status: StatusCode,
    pub(crate) body: Vec<u8>,
    headers: HeaderMap,
}

impl Client {
    pub(super) fn new(address: Address, authorization: &HeaderValue) -> Result<Self, Failure> {
        let mut config = Agent::config_builder()
            .user_agent(concat!("awr/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // A redirect would take the key or the receipts to a place that the user did not name.
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(SILENCE_TIMEOUT))
            .timeout_per_write(Some(SILENCE_TIMEOUT));
        if address.uses_tls {
            config = config.tls_config(tls()?);
        }
        // A proxy from the environment would read plain HTTP. Through one, TLS stays whole.
        if address.is_loopback {
            config = config.proxy(None);
        }
        Ok(Self {
            agent: config.build().into(),
            address,
            authorization: authorization.clone(),
            has_answered: AtomicBool::new(false),
            has_told_of_waiting: AtomicBool::new(false),
        })
    }

    pub(crate) fn get(&self, path: &str) -> Result<Answer, Failure> {
        self.send(path, None)
    }

    pub(crate) fn post(
        &self,
        path: &str,
        media_type: &str,
        body: &[u8],
    ) -> Result<Answer, Failure> {
        self.send(path, Some((media_type, body)))
    }

    /// Sends until there is an answer that waiting would not change.
    fn send(&self, path: &str, body: Option<(&str, &[u8])>) -> Result<Answer, Failure> {
        let mut backoff = Backoff::default();
        loop {
            let (why, asked) = match self.send_once(path, body) {
                Ok(answer) if answer.is_temporary() => (answer.reason(), answer.asked_wait()),
                Ok(answer) => return Ok(answer),
                Err(error) if may_pass(&error) => (printable(error), None),
                Err(error) => return Err(self.unreachable(&printable(error))),
            };
            let Some(wait) = backoff.next(asked, self.has_answered.load(Relaxed)) else {
                return Err(self.unreachable(&why));
            };
            if self.has_answered.load(Relaxed) && !self.has_told_of_waiting.swap(true, Relaxed) {
                output::note(format_args!("waiting for the server, to try again: {why}"));
            }
            std::thread::sleep(wait);
        }
    }

    fn send_once(&self, path: &str, body: Option<(&str, &[u8])>) -> Result<Answer, Error> {
        let url = format!("{}/api/v1{path}", self.address);
        let response = match body {
            Some((media_type, body)) => {
                let request = self.agent.post(url).header(AUTHORIZATION, &self.authorization);
                request.header(CONTENT_TYPE, media_type).send(body)?
            }
            None => self.agent.get(url).header(AUTHORIZATION, &self.authorization).call()?,
        };
        self.has_answered.store(true, Relaxed);
        let (head, body) = response.into_parts();
        let body = body.into_with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
        Ok(Answer { status: head.status, headers: head.headers, body })
    }

    fn unreachable(&self, why: &str) -> Failure {
        let help = if why.contains("certificate") {
            "if its certificate is your own, name the issuer's PEM file in SSL_CERT_FILE"
        } else {
            "check the address, then run the same command again: it goes on where it stopped"
        };
        Failure::new(Exit::Internal, format_args!("cannot use {}: {why}", self.address)).help(help)
    }
}

/// Trusts the system's roots, or those that `SSL_CERT_FILE` or `SSL_CERT_DIR` names.
fn tls() -> Result<TlsConfig, Failure> {
    let found = rustls_native_certs::load_native_certs();
    if found.certs.is_empty() {
        let why = found.errors.first().map_or("there are none".into(), printable);
        return Err(Failure::new(
            Exit::Usage,
            format_args!("cannot read root certificates: {why}"),
        )
        .help("install your system's ca-certificates, or name a PEM file in SSL_CERT_FILE"));
    }
    let roots = found.certs.iter().map(|der| Certificate::from_der(der).to_owned());
    #[expect(
        deprecated,
        reason = "the server's TLS is on ring too, and AWS-LC would add a large C build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    Ok(TlsConfig::builder()
        .root_certs(RootCerts::from(roots))
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build())
}

/// Whether the same request may succeed later. A bad certificate arrives as invalid data.
fn may_pass(error: &Error) -> bool {
    match error {
        Error::Io(error) => error.kind() != ErrorKind::InvalidData,
        Error::Timeout(_) | Error::ConnectionFailed | Error::HostNotFound => true,
        _ => false,
    }
}

/// A server's words, harmless to a terminal.
fn printable(text: impl ToString) -> String {
    Printable::new(&text.to_string()).clip(300).to_string()
}

impl Answer {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The answer, if it is a 200.
    pub(crate) fn success(self) -> Result<Self, Failure> {
        if self.status == StatusCode::OK {
            return Ok(self);
        }
        if self.status.is_redirection() {
            let target = printable(self.header("location").unwrap_or("another address"));
            let why =
                format!("the server redirects to {target}, and a key never follows a redirect");
            return Err(Failure::new(Exit::Usage, why)
                .help("if that is your server's address, give it as --server"));
        }
        let (exit, help) = match self.status.as_u16() {
            401 => (Exit::Usage, "the key in AWR_TOKEN is unknown there, revoked or expired"),
            403 => (
                Exit::Usage,
                "push needs a key of the role upload or write; pull and audit, read or write",
            ),
            404 | 405 => {
                (Exit::Usage, "check that --server names an awr-server as new as this awr")
            }
            _ => (Exit::Internal, "the server's log has the cause"),
        };
        Err(Failure::new(exit, format_args!("the server refused: {}", self.reason())).help(help))
    }

    /// The JSON of a 200.
    pub(crate) fn json<T: DeserializeOwned>(self) -> Result<T, Failure> {
        serde_json::from_slice(&self.success()?.body).map_err(|_| Self::unexpected())
    }

    /// For an answer that no `awr-server` gives.
    pub(crate) fn unexpected() -> Failure {
        Failure::new(Exit::Internal, "the answer is not one that awr-server gives")
            .help("check that --server names it, and not a sign-in page in front of it")
    }

    fn is_temporary(&self) -> bool {
        matches!(self.status.as_u16(), 408 | 429 | 502 | 503 | 504)
    }

    fn asked_wait(&self) -> Option<Duration> {
        retry::asked_by(self.header("retry-after")?, jiff::Timestamp::now())
    }

    /// The status, and the API's message if there is one.
    pub(crate) fn reason(&self) -> String {
        let body: serde_json::Value = serde_json::from_slice(&self.body).unwrap_or_default();
        match body["error"]["message"].as_str() {
            Some(message) => format!("{}: {}", self.status, printable(message)),
            None => self.status.to_string(),
        }
    }
}
