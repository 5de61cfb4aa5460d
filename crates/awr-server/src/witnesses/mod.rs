//! Having the logs cosigned, in the background. No import waits for a witness.

mod client;

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use awr_ledger::{Ledger, Log};
use awr_log::{Policy, SignedCheckpoint};
use client::{Answer, Witness};
use futures_util::future::join_all;
use tokio::time::{Instant, sleep};

const INTERVAL: Duration = Duration::from_secs(1);
/// A log that does not grow is cosigned again after this long, so that auditors see it is current.
const REFRESH: Duration = Duration::from_secs(3600);
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);
const LOGS_AT_ONCE: usize = 16;

pub(crate) struct Witnesses {
    policy: Policy,
    witnesses: Vec<Witness>,
    /// By the log's id.
    logs: HashMap<String, Progress>,
}

/// How far one log has got with the witnesses.
struct Progress {
    /// The checkpoint that was sent last, with the cosignatures that it has so far.
    checkpoint: SignedCheckpoint,
    /// One for each witness.
    peers: Vec<Peer>,
    /// Whether the checkpoint has gained a cosignature that the database lacks.
    is_unsaved: bool,
}

#[derive(Clone, Default)]
struct Peer {
    /// The size that it cosigned last, and when.
    cosigned: Option<(u64, Instant)>,
    /// After a failure: how long it is left alone, and until when.
    backoff: Option<(Duration, Instant)>,
}

impl Peer {
    fn is_due(&self, size: u64) -> bool {
        self.backoff.is_none_or(|(_, until)| Instant::now() >= until)
            && self.cosigned.is_none_or(|(old, at)| old != size || at.elapsed() > REFRESH)
    }

    fn back_off(&mut self) {
        let wait = self.backoff.map_or(INTERVAL, |(wait, _)| LONGEST_BACKOFF.min(wait * 2));
        self.backoff = Some((wait, Instant::now() + wait));
    }
}

impl Witnesses {
    /// From the text of a C2SP policy file.
    pub(crate) fn new(policy: &str) -> Result<Self> {
        let policy = Policy::parse(policy)?;
        let mut witnesses = Vec::new();
        for listed in policy.witnesses() {
            let witness = Witness::new(listed);
            witnesses.push(witness.with_context(|| format!("the witness {:?}", listed.name))?);
        }
        ensure!(!witnesses.is_empty(), "it has no `witness` line");
        Ok(Self { policy, witnesses, logs: HashMap::new() })
    }

    pub(crate) async fn run(mut self, ledger: Ledger) {
        loop {
            sleep(INTERVAL).await;
            // A database that is out of reach shows in the requests' lines, and at /readyz.
            let _ = self.round(&ledger).await;
        }
    }

    /// Sends each log's checkpoint to the witnesses that lack it, and halts a log of which one of
    /// them knows more than the database.
    pub(crate) async fn round(&mut self, ledger: &Ledger) -> Result<()> {
        let mut logs = ledger.logs().await?;
        logs.retain(|log| log.halted.is_none());
        for some in logs.chunks(LOGS_AT_ONCE) {
            let mut states: Vec<Progress> = some.iter().map(|log| self.progress(log)).collect();
            let work = some.iter().zip(&mut states).map(|(log, it)| self.advance(ledger, log, it));
            let results = join_all(work).await;
            self.logs.extend(some.iter().map(|log| log.id.clone()).zip(states));
            for result in results {
                result?;
            }
        }
        Ok(())
    }

    fn progress(&mut self, log: &Log) -> Progress {
        let checkpoint = log.checkpoint.clone();
        match self.logs.remove(&log.id) {
            Some(progress) if progress.checkpoint.body() == checkpoint.body() => progress,
            Some(Progress { peers, .. }) => Progress { checkpoint, peers, is_unsaved: false },
            None => {
                let peers = vec![Peer::default(); self.witnesses.len()];
                Progress { checkpoint, peers, is_unsaved: false }
            }
        }
    }

    async fn advance(&self, ledger: &Ledger, log: &Log, progress: &mut Progress) -> Result<()> {
        let mut asking = Vec::new();
        for (witness, peer) in self.witnesses.iter().zip(&mut progress.peers) {
            if peer.is_due(log.size()) {
                let old_size = peer.cosigned.map_or(0, |(size, _)| size.min(log.size()));
                asking.push(
                    async move { (witness, peer, ask(witness, ledger, log, old_size).await) },
                );
            }
        }
        for (witness, peer, lines) in join_all(asking).await {
            let added = lines
                .and_then(|lines| Ok(progress.checkpoint.add_cosignature(&lines, &witness.key)?));
            match added {
                Ok(_) => {
                    *peer = Peer { cosigned: Some((log.size(), Instant::now())), backoff: None };
                    progress.is_unsaved = true;
                }
                Err(error) => {
                    peer.back_off();
                    let (origin, cause) = (log.key.origin(), format!("{error:#}"));
                    tracing::warn!(witness = witness.name, origin, cause, "no cosignature");
                }
            }
        }
        if progress.is_unsaved && self.policy.quorum(&progress.checkpoint).is_ok() {
            ledger.set_witnessed(log, &progress.checkpoint).await?;
            progress.is_unsaved = false;
        }
        Ok(())
    }
}

/// The witness's signature lines. If it shows that the log has lost history, the log is halted.
async fn ask(witness: &Witness, ledger: &Ledger, log: &Log, old_size: u64) -> Result<String> {
    let name = &witness.name;
    let evidence = match witness.ask(ledger, log, old_size).await? {
        Answer::Cosigned(lines) => return Ok(lines),
        Answer::Differs(size) => {
            format!("the witness {name} has other first {size} entries than the database")
        }
        Answer::Ahead(size) => {
            let now = ledger.logs().await?.into_iter().find(|it| it.id == log.id);
            match now.map(|it| it.size()) {
                Some(own) if own < size => {
                    format!("the witness {name} has it at {size} entries, the database at {own}")
                }
                _ => bail!("another server has sent it a later checkpoint"),
            }
        }
    };
    ledger.halt_log(log, &evidence).await?;
    bail!("the log is halted, because {evidence}")
}
