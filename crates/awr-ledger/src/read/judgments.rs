//! The trusted checks, approvals and rejections that name a piece of work.
//!
//! The index only proposes them. Each is then verified from its own bytes, and counts if it is
//! trusted and current, and independent of the work.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use awr_model::jcs::Printable;
use awr_model::marks::{self, Kind};
use awr_model::receipt::ActorId;
use awr_model::{Digest, Standing, Validated};
use awr_policy::{Attestation, Signers};
use serde::Serialize;

use super::Listed;
use crate::db::sql;
use crate::index::links;
use crate::{Error, Ledger, Time, Trust, Workspace};

/// Of one signer's checks or decisions that name one thing, the last this many to arrive are read.
const MAX_OF_A_SIGNER: usize = 64;
const SUMMARY_CHARACTERS: usize = 200;

/// A trusted check of some work, or a person's decision on it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Judgment {
    /// The ledger's UUID of its receipt.
    #[serde(rename = "receipt_id")]
    pub id: String,
    /// A check, an approval or a rejection.
    pub kind: Kind,
    /// Who checked or decided, as `TYPE:ID`.
    pub actor: String,
    /// Whether the check succeeded, or the person approved.
    pub passed: bool,
    /// The start of what it set out to do.
    pub summary: String,
    /// When it ended.
    pub at: Time,
}

/// What is kept of a verified receipt in order to pair work with its judgments.
#[derive(Debug, Clone)]
pub(super) struct Links {
    actor: ActorId,
    /// The targets by which others may name it.
    own: Vec<Digest>,
    /// The targets that it names.
    named: Vec<Digest>,
    attestation: Attestation,
    /// The command of a check.
    command: Option<Digest>,
}

impl Links {
    pub(super) fn of(receipt: Validated<'_>, signers: &Signers) -> Self {
        Self {
            actor: receipt.actor(),
            own: links::naming(receipt),
            named: links::named_by(receipt),
            attestation: Attestation::of(receipt, signers),
            command: marks::evidence(receipt.root(), marks::ARGUMENTS),
        }
    }
}

/// What the index links to some work.
#[derive(Default)]
struct Proposed {
    /// The places of trusted receipts, latest first.
    places: Vec<i64>,
    /// The hashes of the targets for which some were left out.
    cut: HashSet<i64>,
}

impl Ledger {
    pub(super) async fn add_judgments(
        &self,
        workspace: &Workspace,
        trust: &Arc<Trust>,
        works: &mut [Listed],
    ) -> Result<(), Error> {
        let Some(signers) = &trust.signers else { return Ok(()) };
        let Proposed { places, cut } = self.proposed(workspace, trust, works).await?;
        let mut judges = self.judge_places(workspace, trust, &places).await?;
        judges.retain(|judge| judge.verdict == Standing::Trusted && judge.current);
        // The sort is stable, so of two at one time the later import stays first.
        judges.sort_by_key(|judge| Reverse(judge.summary.completed_at));
        for work in works {
            if let Some(links) = &work.links {
                work.judgments = judgments(links, &judges, signers);
                // A failure may be among those that were not read.
                if !cut.is_empty()
                    && links.own.iter().any(|it| cut.contains(&links::hash(workspace, *it)))
                {
                    work.judgments.retain(|judgment| !judgment.passed);
                }
            }
        }
        Ok(())
    }

    async fn proposed(
        &self,
        workspace: &Workspace,
        trust: &Trust,
        works: &[Listed],
    ) -> Result<Proposed, Error> {
        let mut targets = Vec::new();
        for links in works.iter().filter_map(|work| work.links.as_ref()) {
            targets.extend(links.own.iter().map(|target| links::hash(workspace, *target)));
        }
        if targets.is_empty() {
            return Ok(Proposed::default());
        }
        let mut connection = self.database.read().await?;
        let select = sql("SELECT l.place, l.target, r.signing FROM links l CROSS JOIN receipts r
            WHERE r.place = l.place AND r.workspace + 0 = ? AND r.rivalry < 2 AND l.target");
        let mut rows: Vec<(i64, i64, String)> =
            connection.all_in(select.bind(workspace.number), &targets).await?;
        rows.sort_unstable_by_key(|row| Reverse(row.0));
        let signings: Vec<&str> = rows.iter().map(|row| row.2.as_str()).collect();
        let verdicts = trust.judge(&mut connection, workspace, &signings).await?;

        let (mut found, mut counts) = (Proposed::default(), HashMap::new());
        for (place, target, signing) in &rows {
            if verdicts.get(signing).is_none_or(|it| it.standing != Standing::Trusted) {
                continue;
            }
            let count: &mut usize = counts.entry((target, signing)).or_default();
            *count += 1;
            if *count <= MAX_OF_A_SIGNER {
                found.places.push(*place);
            } else {
                found.cut.insert(*target);
            }
        }
        found.places.dedup();
        Ok(found)
    }
}

/// Those of `judges` that count for `work`. A later run of the same check replaces an earlier one,
/// and so does a person's later decision.
fn judgments(work: &Links, judges: &[Listed], signers: &Signers) -> Vec<Judgment> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for judge in judges {
        let (Some(links), summary) = (&judge.links, &judge.summary) else { continue };
        let is_check = summary.kind == Kind::Check;
        if links.named.iter().any(|target| work.own.contains(target))
            && let Some(passed) = links.attestation.judgment_of(&work.attestation, signers)
            && seen.insert((is_check, &links.actor, links.command))
        {
            found.push(Judgment {
                id: judge.id.clone(),
                kind: summary.kind,
                actor: links.actor.to_string(),
                passed,
                summary: Printable::new(&summary.intent).clip(SUMMARY_CHARACTERS).to_string(),
                at: summary.completed_at,
            });
        }
    }
    found
}
