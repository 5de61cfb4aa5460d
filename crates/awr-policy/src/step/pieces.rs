//! A long step continues in further receipts, and answers for the actions in all of them.

use std::collections::HashMap;

use awr_model::{Value, marks};

use super::Assessment;
use crate::patterns::ActionPattern;
use crate::rules::{self, Reason, Rule};

/// One receipt's place in such a chain.
#[derive(Debug)]
pub(super) struct Piece {
    id: String,
    /// The id of the receipt that it continues.
    previous: Option<String>,
    actions: Result<(), Reason>,
}

impl Piece {
    pub(super) fn of(receipt: Value<'_>, allowed: &[ActionPattern]) -> Self {
        Self {
            id: receipt.str("receipt_id").unwrap_or_default().into(),
            previous: marks::linked_ids(receipt, marks::CONTINUES).next().map(String::from),
            actions: rules::actions(receipt, allowed),
        }
    }
}

/// Fails each step that has a forbidden action in a receipt which continues it.
pub(super) fn charge_steps(assessments: &mut [Assessment]) {
    let (mut previous_of, mut faults) = (HashMap::<_, Vec<&str>>::new(), Vec::new());
    for piece in assessments.iter().filter_map(|it| it.piece.as_deref()) {
        let Some(previous) = piece.previous.as_deref() else { continue };
        previous_of.entry(piece.id.as_str()).or_default().push(previous);
        if let Err(why) = &piece.actions {
            faults.push((previous, why));
        }
    }
    let mut charged = HashMap::<String, Reason>::new();
    while let Some((id, why)) = faults.pop() {
        if charged.insert(id.into(), why.clone()).is_none() {
            faults.extend(previous_of.get(id).into_iter().flatten().map(|earlier| (*earlier, why)));
        }
    }
    for assessment in assessments {
        if let Some(why) = assessment.piece.as_ref().and_then(|piece| charged.get(&piece.id))
            && assessment.settled.is_none()
            && assessment.unmet.reason(Rule::Actions).is_none()
        {
            assessment.unmet.note(Rule::Actions, Err(why.clone()));
        }
    }
}
