//! Stating the cost and tokens that are known only when a run of the agent ends.

use awr_model::changes::MAX_PART_BYTES;
use awr_model::{Digest, Verifier};
use awr_record::Settlement;
use awr_tree::Repository;

use super::Sealer;
use crate::exit::Failure;
use crate::recorder::disk::read_if_present;
use crate::recorder::outbox::Place;
use crate::recorder::session::State;
use crate::recorder::{SessionName, git_failure, now};
use crate::store;

/// What a revision may add to a full receipt, and still be under a hosted import's 256 KiB.
const MAX_GROWTH: usize = 12 << 10;

impl Sealer<'_> {
    /// Revises the last turn's receipt, or else adds one that closes the session.
    pub(super) fn settle(
        &mut self,
        session: &SessionName,
        state: &mut State,
    ) -> Result<(), Failure> {
        let repository = self.repository_or_own(state.worktree.as_deref())?;
        state.read_transcripts(session, self.redactor);
        let prices = self.prices(session, &repository);
        let Some(settlement) = state.account.settle(&mut state.transcript, prices.as_ref()) else {
            return Ok(());
        };
        let place = state.place_without_changes(&repository);
        if self.revise(state, &settlement, &repository, place)? {
            return Ok(());
        }
        let (identity, context) = (self.identity()?, self.context(session, state));
        let last = state.last_turn.as_ref().map(|last| (last.last_part.as_str(), last.status));
        let mut parts = Vec::new();
        for receipt in settlement.receipts(&context, last) {
            parts.extend(store::parts(receipt, &[], Some(&identity))?);
        }
        if let (Some(last), Some(part)) = (&mut state.last_turn, parts.last()) {
            last.last_part.clone_from(&part.id);
        }
        state.queue(parts, place);
        Ok(())
    }

    /// Puts a revision of the last turn's receipt into the outbox, if it may still be replaced.
    fn revise(
        &self,
        state: &mut State,
        settlement: &Settlement,
        repository: &Repository,
        place: Place,
    ) -> Result<bool, Failure> {
        let Some(last) = &mut state.last_turn else { return Ok(false) };
        let path = place.store(repository).path(&last.receipt_id);
        let Some(text) = read_if_present(&path)? else { return Ok(false) };
        // Signing anything but our own text again would vouch for someone's edit of it.
        if Digest::of(&text).to_string() != last.text_digest {
            return Ok(false);
        }
        // Once Git has it, it may be on a base branch, where the gate allows no edit.
        if place == Place::Tree && repository.tracks(&path).map_err(git_failure)? {
            return Ok(false);
        }
        let Some(mut receipt) = Verifier::new().verify(&text).receipt() else { return Ok(false) };
        let Some(spent) = settlement.revise(&mut receipt, &last.spent, now()) else {
            return Ok(false);
        };
        let part = store::parts(receipt, &[], Some(&self.identity()?))?.remove(0);
        if part.text.len() > MAX_PART_BYTES + MAX_GROWTH {
            return Ok(false);
        }
        last.text_digest = Digest::of(&part.text).to_string();
        last.spent = spent;
        state.outbox.revise(part, place);
        Ok(true)
    }
}
