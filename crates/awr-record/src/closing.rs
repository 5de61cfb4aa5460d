//! Stating what became known only when the session ended.

use awr_model::receipt::{Action, ActionStatus, Evidence, Outcome, OutcomeStatus};
use awr_model::{Builder, Receipt, marks};

use crate::authority::authority;
use crate::event::time;
use crate::{Amount, Context, Millis, Settlement, Spent};

/// Keeps a closing receipt under a hosted import's 256 KiB.
const MAX_COVERED: usize = 1000;

impl Settlement {
    /// Makes `receipt`, the last turn's, state this too. It stated `spent` so far.
    ///
    /// Returns what it states now; or `None`, with no change, if one cost cannot say both.
    pub fn revise(&self, receipt: &mut Receipt, spent: &Spent, now: Millis) -> Option<Spent> {
        let amount = match (&spent.amount, &self.spent.amount) {
            (None, None) => None,
            (None, Some(new)) if self.covers.contains(&receipt.receipt_id) => Some(new.clone()),
            (Some(old), Some(new))
                if (&old.currency, old.source) == (&new.currency, new.source) =>
            {
                Some(Amount::new(old.total + new.total, &new.currency, new.source))
            }
            _ => return None,
        };
        let revised = Spent { usage: spent.usage.plus(&self.spent.usage), amount };
        receipt.cost = revised.cost();
        for id in self.covers.iter().filter(|id| **id != receipt.receipt_id) {
            receipt.lineage.references.push(marks::edge(marks::COVERS_COST, id));
        }
        // Of two revisions, the later one counts.
        let earlier = receipt.timestamps.issued_at.instant().map_or(0, |at| at.unix_millis());
        receipt.timestamps.issued_at = time(now.max(earlier + 1));
        receipt.integrity = None;
        Some(revised)
    }

    /// Receipts that state this and no work: one, unless it pays for over a thousand turns.
    ///
    /// They continue the receipt `last`, and repeat the `status` of its turn. So they are no step
    /// of their own, and cannot turn a cancelled session into a success.
    pub fn receipts(&self, context: &Context, last: Option<(&str, OutcomeStatus)>) -> Vec<Receipt> {
        let (name, now) = (context.name(), time(context.now));
        let summary = format!("{name}: the tokens and cost that were known when the session ended");
        let action =
            Action::new("close", marks::CONTINUE_ACTION, &summary, ActionStatus::Completed);
        let status = last.map_or(OutcomeStatus::Unknown, |(_, status)| status);
        let actor = context.actor_with(self.spent.usage.main_model());
        let empty = Builder::new(&context.receipt_id, actor, &*summary, &now)
            .authority(authority(&Default::default(), context.delegated_by.as_ref()))
            .action(action.completed_at(&now))
            .evidence(Evidence::new("totals", "agent_events", "The session's totals.", &now))
            .outcome(Outcome::new(status, "No further work. The status is that of the last turn."))
            .lineage(context.lineage())
            .draft(&now);

        let mut receipts: Vec<Receipt> = Vec::new();
        let mut groups = self.covers.chunks(MAX_COVERED).peekable();
        while receipts.is_empty() || groups.peek().is_some() {
            let mut receipt = empty.clone();
            receipt.cost = self.spent.cost();
            let mut previous = last.map(|(id, _)| id);
            if let Some(before) = receipts.last() {
                previous = Some(&before.receipt_id);
                receipt.receipt_id += &format!("-part-{}", receipts.len() + 1);
                receipt.cost.total = 0.0;
                receipt.cost.usage = None;
            }
            let edges = &mut receipt.lineage.references;
            edges.extend(previous.map(|id| marks::edge(marks::CONTINUES, id)));
            for id in groups.next().unwrap_or_default() {
                edges.push(marks::edge(marks::COVERS_COST, id));
            }
            receipts.push(receipt);
        }
        receipts
    }
}
