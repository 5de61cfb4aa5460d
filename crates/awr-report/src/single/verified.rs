//! What we found ourselves: four separate answers.

use awr_model::jcs::Position;
use awr_model::receipt::ActorId;
use awr_model::sig::Integrity;
use awr_model::{
    ContentState, CryptoState, Document, Issues, SignatureReport, Standing, TrustState, Validated,
    Validation, Value, Verification,
};

use crate::figures::{counted, moment};
use crate::text::{clipped, joined, name};
use crate::view::{Badge, Facts, Item, Layout, Part, Section, Tile, Tone};

pub(super) fn part(verification: &Verification<'_>) -> Part {
    let (mut tiles, mut sections) = (Vec::new(), Vec::new());
    let refused = |state, detail: String| Tile::new("Format", Badge::new(Tone::Bad, state), detail);
    match verification.validation() {
        Validation::Valid(claims) => {
            let version = claims.version.as_str();
            tiles.push(Tile::new("Format", Badge::new(Tone::Good, "valid"), version));
        }
        Validation::Invalid(found) => {
            tiles.push(refused("invalid", counted(found.count(), "issue")));
            sections.push(issues("What is wrong", found, verification.document()));
        }
        Validation::Unreadable(error) => tiles.push(refused("unreadable", error.to_string())),
    }
    // An invalid receipt's hash and signatures vouch for nothing, so only a changed one is news.
    if let Some(receipt) = verification.validated() {
        let integrity = receipt.integrity();
        tiles.extend([content(integrity), signatures(integrity), trust(receipt)]);
        if !integrity.signatures.is_empty() {
            sections.push(signers(receipt));
        }
        sections.push(hash(integrity));
    } else if let Some(integrity) = verification.integrity()
        && integrity.content.state.is_failure()
    {
        tiles.push(content(integrity));
    }
    if let Some(integrity) = verification.integrity() {
        let (state, valid) = (integrity.content.state, verification.validated().is_some());
        // Mending an invalid receipt will break a hash that holds now.
        if state == ContentState::Mismatch || (state == ContentState::Verified && !valid) {
            sections.push(after_an_edit(valid));
        }
    }
    if let Some(Err(found)) = verification.review() {
        sections.push(issues(
            "The review extension is invalid, and is not shown",
            found,
            verification.document(),
        ));
    }
    let note = "From the receipt's bytes and the keys at hand. No file, trace or link was opened.";
    Part { heading: "What was verified", note: note.into(), void: false, tiles, sections }
}

/// In the order of the text, each at its line.
fn issues(title: &'static str, issues: &Issues, document: Option<&Document<'_>>) -> Section {
    let mut placed = Vec::new();
    for issue in issues.listed() {
        placed.push((document.map(|document| issue.span(document.root()).start), issue));
    }
    placed.sort_by_key(|(offset, _)| *offset);

    let (mut items, mut position) = (Vec::new(), Position::START);
    for (offset, issue) in placed {
        let mut line = None;
        if let (Some(offset), Some(document)) = (offset, document) {
            position = position.advance(document.text().as_bytes(), offset);
            line = Some(format!("Line {}, column {}", position.line, position.column));
        }
        let path = if issue.path.is_empty() { "(root)" } else { &issue.path };
        let rule = format!("{} at {}", issue.code, name(&clipped(path, 200)));
        let item = Item::new(&issue.message).badge(Badge::new(Tone::Bad, "invalid"));
        items.push(item.aside(joined([line, Some(rule)])));
    }
    let section =
        Section::new(title).tally(Some(counted(issues.count(), "issue"))).list(None, items);
    match issues.truncated() {
        true => section.note(format!("The first {} are listed.", issues.listed().len())),
        false => section,
    }
}

/// What the author of an edit does next. Anyone else is told by the verdict not to rely on it.
fn after_an_edit(valid: bool) -> Section {
    let when = if valid { "" } else { " once it is valid" };
    Section::new("If you edited it yourself").note(format!(
        "Any edit changes the hash, so hash and sign it again{when}: \
         awr sign FILE --key KEY --rehash --in-place. Without a key: awr hash FILE --rehash --in-place."
    ))
}

fn content(integrity: &Integrity) -> Tile {
    let (tone, state, detail) = match integrity.content.state {
        ContentState::Verified => (Tone::Good, "matches its hash", "SHA-256, computed again"),
        ContentState::NotPresent => (Tone::Open, "no hash", "A change would not show"),
        ContentState::Mismatch => (Tone::Bad, "altered", "It does not match its hash"),
        _ => (Tone::Bad, "unreadable hash", "It cannot be compared"),
    };
    Tile::new("Content", Badge::new(tone, state), detail)
}

fn signatures(integrity: &Integrity) -> Tile {
    let all = &integrity.signatures;
    let count = |state| all.iter().filter(|s| s.cryptographic_state == state).count();
    let (verified, unchecked) = (count(CryptoState::Verified), count(CryptoState::NotChecked));
    let failed = all.len() - verified - unchecked;
    let share = |count, state| format!("{count} of {} {state}", all.len());
    let (tone, state, detail) = if all.is_empty() {
        (Tone::Open, "none".into(), "Nobody signed it")
    } else if integrity.content.state.is_failure() {
        (Tone::Bad, "void".into(), "They do not cover this content")
    } else if failed > 0 {
        (Tone::Bad, share(failed, "failed"), "The key did not sign this")
    } else if verified == 0 {
        (Tone::Open, "not checked".into(), "No key was at hand")
    } else if unchecked > 0 {
        (Tone::Open, share(verified, "verified"), "No key for the rest")
    } else {
        (Tone::Good, share(verified, "verified"), "Ed25519")
    };
    Tile::new("Signatures", Badge::new(tone, state), detail)
}

fn trust(receipt: Validated<'_>) -> Tile {
    let all = &receipt.integrity().signatures;
    let has = |state| all.iter().any(|signature| signature.trust_state == state);
    let (tone, state, detail) = match receipt.standing() {
        _ if all.is_empty() => (Tone::Open, "none", "There is no signer to trust"),
        standing if standing.is_failure() => (Tone::Bad, "none", "Nobody vouches for this content"),
        Standing::Trusted => {
            let trusted = all.iter().find(|it| it.trust_state == TrustState::Trusted);
            let key = trusted.map(|it| format!("Key {}", clipped(&name(&it.key_id), 24)));
            return Tile::new("Trust", Badge::new(Tone::Good, "trusted"), key.unwrap_or_default());
        }
        _ if has(TrustState::NotEvaluated) => {
            (Tone::Open, "not evaluated", "No trust policy was given")
        }
        Standing::CustodyOnly => (Tone::Open, "custody only", "No signer endorses the claims"),
        _ if has(TrustState::Untrusted) || has(TrustState::Error) => {
            (Tone::Bad, "untrusted", "The trust policy refuses the signer")
        }
        _ => (Tone::Open, "unknown", "The trust policy does not know the signer"),
    };
    Tile::new("Trust", Badge::new(tone, state), detail)
}

fn hash(integrity: &Integrity) -> Section {
    let content = &integrity.content;
    let altered = content.state.is_failure();
    let facts = Facts::default()
        .with("Computed", [content.computed])
        .with("Declared", content.declared_digest.filter(|_| altered));
    let layout = if altered { Layout::Wide } else { Layout::Folded };
    Section::new("Content hash").layout(layout).facts(facts)
}

fn signers(receipt: Validated<'_>) -> Section {
    let altered = receipt.integrity().content.state.is_failure();
    let mut signatures: Vec<_> = receipt.signatures().collect();
    // Anyone can add signatures, and must not push those of known keys into a fold.
    signatures.sort_by_key(|(_, report)| report.cryptographic_state == CryptoState::NotChecked);
    let items = signatures.into_iter().map(|(record, report)| signature(record, report, altered));
    Section::new("Who signed").list(None, items)
}

fn signature(record: Value<'_>, report: &SignatureReport, altered: bool) -> Item {
    let state = report.cryptographic_state;
    let badge = match state {
        CryptoState::Verified if altered => Badge::new(Tone::Bad, "other content"),
        CryptoState::Verified => match report.trust_state {
            TrustState::Trusted => Badge::new(Tone::Good, "trusted"),
            TrustState::NotEvaluated => Badge::new(Tone::Good, "verified"),
            _ => Badge::new(Tone::Open, "not trusted"),
        },
        CryptoState::NotChecked => Badge::new(Tone::Open, "not checked"),
        _ => Badge::new(Tone::Bad, state.as_str()),
    };
    // The name and the time are the key holder's own word. Without the key they are anyone's.
    let holds = state == CryptoState::Verified && !altered;
    let signer = record
        .get("signer")
        .and_then(ActorId::of)
        .map(|it| format!("{}:{}", it.kind, name(&it.id)));
    let key = format!("key {}", name(&report.key_id));
    let title = match (&signer, holds) {
        (Some(signer), true) => format!("Signed as {signer}"),
        (Some(signer), false) => format!("Claims to be signed by {signer}"),
        (None, true) => format!("Signed with {key}"),
        (None, false) => format!("Claims to be signed with {key}"),
    };
    let aside = joined([
        record.str("signed_at").map(|time| moment(&time.into())),
        signer.map(|_| key),
        report.attests.map(|attests| format!("attests: {}", attests.as_str())),
        report.distrust().map(|reason| format!("the key {reason}")),
    ]);
    Item::new(title).badge(badge).aside(aside)
}
