//! The review extension. It never changes a receipt's verdict.

use awr_jcs::Value;
use awr_schema::{Issues, Scope};

use crate::Valid;
use crate::findings::{Findings, Ids};
use crate::records::part;

/// The review extension's name under `extensions`.
pub const REVIEW_EXTENSION: &str = "org.orgx.review/v1";

/// Checks the receipt's review extension; `None` if it has none. Paths start at the receipt.
pub fn check_review(receipt: Valid<'_>, scope: Scope) -> Option<Result<(), Issues>> {
    check_review_in(receipt.root(), scope)
}

/// As [`check_review`], in a receipt that need not be valid itself.
pub fn check_review_in(receipt: Value<'_>, scope: Scope) -> Option<Result<(), Issues>> {
    let review = receipt.get("extensions")?.get(REVIEW_EXTENSION)?;
    Some(awr_schema::check_review(review, scope).and_then(|()| check(receipt, review)))
}

/// The lists that a review cites.
struct Cited<'a> {
    criteria: Ids<'a>,
    evidence: Ids<'a>,
    actions: Ids<'a>,
    trajectory: Ids<'a>,
    sources: Ids<'a>,
    episodes: Ids<'a>,
}

fn check<'a>(root: Value<'a>, review: Value<'a>) -> Result<(), Issues> {
    let criteria = part(root, "intent").items("criteria");
    let cited = Cited {
        criteria: Ids::of(criteria, "/intent/criteria", "review.unknown_criterion_id"),
        evidence: Ids::of(root.items("evidence"), "/evidence", "review.unknown_evidence_id"),
        actions: Ids::of(root.items("actions"), "/actions", "review.unknown_action_id"),
        trajectory: Ids::of(
            root.items("trajectory"),
            "/trajectory",
            "review.unknown_trajectory_id",
        ),
        sources: Ids::of(
            review.items("sources"),
            "the review's sources",
            "review.unknown_source_id",
        ),
        episodes: Ids::of(
            review.items("episodes"),
            "the review's episodes",
            "review.unknown_episode_id",
        ),
    };
    let mut findings = Findings::default();
    findings.repeats(review.items("sources"), "id", "review.duplicate_id");
    findings.repeats(review.items("episodes"), "id", "review.duplicate_id");
    findings.repeats(review.items("criteria"), "criterion_id", "review.duplicate_criterion");
    review.items("criteria").for_each(|one| check_criterion(one, &cited, &mut findings));
    review.items("episodes").for_each(|one| check_episode(one, &cited, &mut findings));
    for utterance in review.items("conversation") {
        findings.resolve(utterance.get("episode_id"), &cited.episodes);
    }
    findings.0.into_result()
}

fn check_criterion(criterion: Value<'_>, cited: &Cited<'_>, findings: &mut Findings) {
    findings.resolve(criterion.get("criterion_id"), &cited.criteria);
    let mut sources = criterion.items("source_refs");
    sources.clone().for_each(|source| findings.resolve(source.get("source_id"), &cited.sources));
    for (_, lens) in part(criterion, "lenses").as_object().into_iter().flat_map(|l| l.iter()) {
        findings.resolve_all(lens, "evidence_ids", &cited.evidence);
    }
    findings.resolve_all(criterion, "episode_ids", &cited.episodes);
    match criterion.str("source_check") {
        Some("wrong") if sources.all(|source| source.get("quote").is_none()) => findings.at(
            criterion,
            "source_check",
            "review.wrong_without_quote",
            "The criterion is called \"wrong\", and no source is quoted.",
            "Add a \"quote\" of what the source really says to one of its \"source_refs\".",
        ),
        Some("confirmed") if sources.len() == 0 => findings.at(
            criterion,
            "source_check",
            "review.confirmed_without_source",
            "The criterion is \"confirmed\", and cites no source.",
            "Add the source to \"source_refs\", or use \"unchecked\".",
        ),
        _ => {}
    }
}

fn check_episode(episode: Value<'_>, cited: &Cited<'_>, findings: &mut Findings) {
    findings.resolve_all(episode, "criterion_ids", &cited.criteria);
    findings.resolve_all(episode, "evidence_ids", &cited.evidence);
    findings.resolve_all(episode, "action_ids", &cited.actions);
    findings.resolve(episode.get("trajectory_id"), &cited.trajectory);
    if episode.str("kind") == Some("commit") && episode.get("commit").is_none() {
        findings.at(
            episode,
            "commit",
            "review.commit_without_sha",
            "The episode is a commit, and names none.",
            r#"Add "commit": {"sha": "..."} to it."#,
        );
    }
}
