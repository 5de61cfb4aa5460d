//! What we found ourselves: four separate answers.

use awr_model::{
    ContentState, CryptoState, Integrity, Issues, SignatureReport, Standing, TrustState, Validated,
    Validation, Verification,
};

use crate::figures::counted;
use crate::text::{clipped, joined, name, spaced};
use crate::view::{Badge, Item, Layout, Part, Section, Tile, Tone};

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
            sections.push(issues("What is wrong", found));
        }
        Validation::Unreadable(error) => tiles.push(refused("unreadable", error.to_string())),
    }
    // An invalid receipt's hash and signatures vouch for nothing, so only a changed one is news.
    if let Some(receipt) = verification.validated() {
        let integrity = receipt.integrity();
        tiles.extend([content(integrity), signatures(integrity), trust(receipt)]);
        sections.push(proof(integrity));
    } else if let Some(integrity) = verification.integrity()
        && integrity.content.state.is_failure()
    {
        tiles.push(content(integrity));
    }
    if let Some(Err(found)) = verification.review() {
        sections.push(issues("The review extension is invalid, and is not shown", found));
    }
    let note = "From the receipt's bytes and the keys at hand. No file, trace or link was opened.";
    Part { heading: "What was verified", note: note.into(), void: false, tiles, sections }
}

fn issues(title: &'static str, issues: &Issues) -> Section {
    let items = issues.listed().iter().map(|issue| {
        let path = if issue.path.is_empty() { "(root)" } else { &issue.path };
        let place = format!("{} at {}", issue.code, clipped(&name(path), 200));
        Item::new(&issue.message).aside(Some(place))
    });
    Section::new(title).tally(Some(counted(issues.count(), "issue"))).list(None, items)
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

fn proof(integrity: &Integrity) -> Section {
    let content = &integrity.content;
    let altered = content.state.is_failure();
    let hash = Item::new("Content hash")
        .with("Computed", [content.computed])
        .with("Declared", content.declared_digest.filter(|_| altered));
    let each = integrity.signatures.iter().map(|report| signature(report, altered));
    let failed = altered || integrity.signatures.iter().any(|s| s.cryptographic_state.is_failure());
    Section::new("Hash and signatures")
        .layout(if failed { Layout::Wide } else { Layout::Folded })
        .list(None, [hash])
        .list(None, each)
}

fn signature(report: &SignatureReport, altered: bool) -> Item {
    let state = report.cryptographic_state;
    let badge = match state {
        CryptoState::Verified if altered => Badge::new(Tone::Bad, "other content"),
        CryptoState::Verified => Badge::new(Tone::Good, "verified"),
        CryptoState::NotChecked => Badge::new(Tone::Open, "not checked"),
        _ => Badge::new(Tone::Bad, state.as_str()),
    };
    let trust = (!altered).then(|| format!("trust: {}", spaced(report.trust_state.as_str())));
    let attests = report.attests.map(|attests| format!("attests: {}", attests.as_str()));
    let reason = report.distrust().map(|reason| format!("the key {reason}"));
    let aside = joined([trust, reason, attests]);
    Item::new(format!("Key {}", name(&report.key_id))).badge(badge).aside(aside)
}
