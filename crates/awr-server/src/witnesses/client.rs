//! Asking one witness to cosign one checkpoint (C2SP tlog-witness).

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use awr_ledger::{Ledger, Log};
use awr_log::{WitnessKey, witness};
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::TlsConfig;

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ANSWER_BYTES: u64 = 64 << 10;
/// Another replica may move the witness on between two of our requests.
const TRIES: usize = 4;

pub(super) struct Witness {
    /// Its name in the policy file.
    pub(super) name: String,
    pub(super) key: WitnessKey,
    url: String,
    agent: Agent,
}

pub(super) enum Answer {
    /// Signature lines, which are not checked yet.
    Cosigned(String),
    /// It has cosigned a tree of this size, which is larger than the one that we sent.
    Ahead(u64),
    /// It has cosigned a tree of this size, which ours does not extend.
    Differs(u64),
}

impl Witness {
    pub(super) fn new(listed: &awr_log::Witness) -> Result<Self> {
        let prefix = listed.url.as_deref().context("it has no URL")?;
        let uri: Uri = prefix.parse().context("its URL cannot be read")?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
        // An answer can halt the log, so nobody on the way may forge one.
        let scheme = uri.scheme_str();
        ensure!(
            scheme == Some("https") || scheme == Some("http") && is_local,
            "its URL needs https://, or http:// to this machine"
        );

        #[expect(deprecated, reason = "the database's TLS is on ring too")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        // The roots are ureq's own, since `sslrootcert` takes the system's from this process.
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build();
        let mut config = Agent::config_builder()
            .user_agent(concat!("awr-server/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(TIMEOUT))
            .tls_config(tls);
        if is_local {
            config = config.proxy(None);
        }
        Ok(Self {
            name: listed.name.clone(),
            key: listed.key.clone(),
            url: format!("{}/add-checkpoint", prefix.trim_end_matches('/')),
            agent: config.build().into(),
        })
    }

    /// Sends the checkpoint of `log`. `old_size` is our guess at what the witness cosigned last.
    pub(super) async fn ask(
        &self,
        ledger: &Ledger,
        log: &Log,
        mut old_size: u64,
    ) -> Result<Answer> {
        for _ in 0..TRIES {
            let proof = ledger.consistency_proof(log, old_size).await?;
            let (status, body) =
                self.post(witness::request(old_size, &proof, &log.checkpoint)).await?;
            match (status, witness::size_in_conflict(&body)) {
                (200, _) => return Ok(Answer::Cosigned(body)),
                (409, Some(size)) if size > log.size() => return Ok(Answer::Ahead(size)),
                (409, Some(size)) if size != old_size => old_size = size,
                // The protocol's first version answers 409 to another root at the same size.
                (409, Some(_)) | (422, _) if old_size > 0 => return Ok(Answer::Differs(old_size)),
                (403 | 404, _) => bail!("it does not know this log; give it the key {}", log.key),
                _ => bail!("it answered {status}"),
            }
        }
        bail!("its size kept changing")
    }

    async fn post(&self, body: String) -> Result<(u16, String)> {
        let (agent, url) = (self.agent.clone(), self.url.clone());
        let exchange = move || {
            let mut answer = agent.post(url).send(body)?;
            let text = answer.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_string()?;
            Ok((answer.status().as_u16(), text))
        };
        tokio::task::spawn_blocking(exchange).await?
    }
}
