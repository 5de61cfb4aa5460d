//! Which revision of a piece of work is the current one.
//!
//! [`awr_model::revision`] decides, by the verdict first, so the answer depends on the policy and
//! cannot be stored. But revisions with the same signing always have the same verdict, and only
//! the last issued of them can ever be current. So each row says whether it has rivals, and only
//! those that have are compared when they are read.

use std::collections::{HashMap, HashSet};

use awr_model::revision::Rank;
use awr_model::{Digest, Standing, Timestamp};

use super::{Indexed, short_hash};
use crate::db::{Connection, sql};
use crate::trust::Judged;
use crate::{Error, Trust, Workspace};

/// No other revision can be current.
pub(crate) const SOLE: i64 = 0;
/// A revision with another signing may be current instead.
pub(crate) const CONTESTED: i64 = 1;
/// A later revision has the same signing.
pub(crate) const OUTRANKED: i64 = 2;

/// A piece of work: the hash of its producer's id, and the hash of that and its actor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Work {
    pub(crate) id_hash: i64,
    pub(crate) work_hash: i64,
}

impl Work {
    pub(crate) fn new(workspace: &Workspace, actor: &str, external_id: &str) -> Self {
        let id = workspace.external_digest(external_id);
        let work = Digest::of([&id, actor.as_bytes()].concat());
        Self { id_hash: short_hash(&id), work_hash: short_hash(&work.0) }
    }
}

/// A revision, with what decides whether it is current.
struct Contender {
    place: i64,
    signing: String,
    issued_at: Option<Timestamp>,
    rivalry: i64,
}

impl Contender {
    /// The greatest is current. Of equal ranks, that is the last to arrive.
    fn order(&self, standing: Standing) -> (Rank, i64) {
        (Rank::new(standing, self.issued_at), self.place)
    }

    async fn update(&self, transaction: &mut Connection, rivalry: i64) -> Result<(), Error> {
        if rivalry != self.rivalry {
            let update = sql("UPDATE receipts SET rivalry = ? WHERE place = ?");
            transaction.run(update.bind(rivalry).bind(self.place)).await?;
        }
        Ok(())
    }
}

/// The revisions with these ids whose rivalry is at most `most`.
async fn revisions(
    connection: &mut Connection,
    workspace: &Workspace,
    id_hashes: &[i64],
    most: i64,
) -> Result<HashMap<Work, Vec<Contender>>, Error> {
    let select = sql("SELECT id_hash, work_hash, place, signing, issued_at, rivalry FROM receipts
        WHERE workspace + 0 = ? AND rivalry <= ? AND id_hash");
    let rows: Vec<(i64, i64, i64, String, String, i64)> =
        connection.all_in(select.bind(workspace.number).bind(most), id_hashes).await?;
    let mut found: HashMap<Work, Vec<Contender>> = HashMap::new();
    for (id_hash, work_hash, place, signing, issued_at, rivalry) in rows {
        let contender =
            Contender { place, signing, issued_at: Timestamp::parse(&issued_at), rivalry };
        found.entry(Work { id_hash, work_hash }).or_default().push(contender);
    }
    Ok(found)
}

/// What [`settle`] found.
pub(crate) struct Settled {
    /// The rivalry of each newcomer, by its place.
    pub(crate) rivalries: HashMap<i64, i64>,
    /// How many pieces of work the ledger did not have.
    pub(crate) new_works: i64,
}

/// Sets `newcomers` against the stored revisions of the same work, and updates those. A newcomer
/// may be stored already, under an earlier signing.
pub(crate) async fn settle(
    transaction: &mut Connection,
    workspace: &Workspace,
    newcomers: &[(i64, Indexed)],
) -> Result<Settled, Error> {
    let id_hashes: Vec<i64> = newcomers.iter().map(|(_, it)| it.work.id_hash).collect();
    let mut works = revisions(transaction, workspace, &id_hashes, CONTESTED).await?;
    let known_works = works.len();
    let new_places: HashSet<i64> = newcomers.iter().map(|(place, _)| *place).collect();
    for stored in works.values_mut() {
        stored.retain(|contender| !new_places.contains(&contender.place));
    }
    for (place, newcomer) in newcomers {
        works.entry(newcomer.work).or_default().push(Contender {
            place: *place,
            signing: newcomer.signing.id.clone(),
            issued_at: Timestamp::parse(&newcomer.issued_at),
            rivalry: SOLE,
        });
    }
    let new_works = i64::try_from(works.len() - known_works).unwrap_or_default();

    let mut rivalries = HashMap::new();
    for revisions in works.into_values() {
        for (revision, rivalry) in compared(revisions) {
            if new_places.contains(&revision.place) {
                rivalries.insert(revision.place, rivalry);
            } else {
                revision.update(transaction, rivalry).await?;
            }
        }
    }
    Ok(Settled { rivalries, new_works })
}

/// Compares all revisions of `work` again, after one was erased.
pub(crate) async fn settle_again(
    transaction: &mut Connection,
    workspace: &Workspace,
    work: Work,
) -> Result<(), Error> {
    let mut works = revisions(transaction, workspace, &[work.id_hash], OUTRANKED).await?;
    for (revision, rivalry) in compared(works.remove(&work).unwrap_or_default()) {
        revision.update(transaction, rivalry).await?;
    }
    Ok(())
}

/// The revisions of one piece of work, each with the rivalry that it should have.
fn compared(mut revisions: Vec<Contender>) -> Vec<(Contender, i64)> {
    // Any one verdict puts those with the same signing in the right order.
    revisions.sort_by_key(|it| std::cmp::Reverse(it.order(Standing::Unsigned)));
    let is_contested = revisions.iter().any(|it| it.signing != revisions[0].signing);
    let (mut signings, mut compared) = (HashSet::new(), Vec::new());
    for revision in revisions {
        let rivalry = match signings.insert(revision.signing.clone()) {
            false => OUTRANKED,
            true if is_contested => CONTESTED,
            true => SOLE,
        };
        compared.push((revision, rivalry));
    }
    compared
}

/// The current revision of a piece of work.
#[derive(Clone, Copy)]
pub(crate) struct Current {
    pub(crate) place: i64,
    pub(crate) standing: Standing,
}

/// The current revision, under `trust`, of each piece of work that has one of these ids.
pub(crate) async fn current(
    connection: &mut Connection,
    workspace: &Workspace,
    trust: &Trust,
    id_hashes: &[i64],
) -> Result<HashMap<Work, Current>, Error> {
    let works = revisions(connection, workspace, id_hashes, CONTESTED).await?;
    let signings: Vec<&str> = works.values().flatten().map(|it| it.signing.as_str()).collect();
    let verdicts = trust.judge(connection, workspace, &signings).await?;
    let mut found = HashMap::new();
    for (work, revisions) in &works {
        let mut best: Option<((Rank, i64), Standing)> = None;
        for revision in revisions {
            let standing = verdicts.get(&revision.signing).unwrap_or(&Judged::UNKNOWN).standing;
            if best.is_none_or(|(order, _)| revision.order(standing) > order) {
                best = Some((revision.order(standing), standing));
            }
        }
        if let Some(((_, place), standing)) = best {
            found.insert(*work, Current { place, standing });
        }
    }
    Ok(found)
}

/// Which of these rows, each a place, its work and its rivalry, are current under `trust`.
pub(crate) async fn current_among(
    connection: &mut Connection,
    workspace: &Workspace,
    trust: &Trust,
    rows: Vec<(i64, Work, i64)>,
) -> Result<HashSet<i64>, Error> {
    let contested: Vec<i64> =
        rows.iter().filter(|row| row.2 == CONTESTED).map(|row| row.1.id_hash).collect();
    let winners = current(connection, workspace, trust, &contested).await?;
    let mut places = HashSet::new();
    for (place, work, rivalry) in rows {
        if rivalry == SOLE || winners.get(&work).is_some_and(|winner| winner.place == place) {
            places.insert(place);
        }
    }
    Ok(places)
}
