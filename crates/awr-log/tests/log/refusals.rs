//! What each format's reader must refuse, beside what it must still take.

use awr_log::tile::{Level, Tile, bundle};
use awr_log::{
    Entry, Error, LogKey, LogSigner, Logged, Policy, Proof, SignedCheckpoint, WitnessKey,
    WitnessSigner,
};
use awr_model::{Digest, SigningKey};
use base64ct::{Base64, Encoding as _};

use crate::ledger::{Ledger, ORIGIN, digest, quorum_policy, signer, witness};

fn ledger() -> Ledger {
    let mut ledger = Ledger::default();
    (0..5).for_each(|number| ledger.import(&number.to_string()));
    ledger
}

/// `body`, truly signed by the log.
fn signed(body: &str) -> String {
    let id =
        u32::from_str_radix(signer().key().to_string().split('+').nth(1).unwrap(), 16).unwrap();
    let signature = SigningKey::from_seed(&[1; 32]).sign_bytes(body.as_bytes());
    let line = Base64::encode_string(&[&id.to_be_bytes()[..], &signature].concat());
    format!("{body}\n— {ORIGIN} {line}\n")
}

fn accept(text: &str) -> Result<u64, Error> {
    Ok(SignedCheckpoint::parse(text)?.verify(signer().key())?.size)
}

#[test]
fn a_checkpoint_has_one_spelling() {
    let root = Base64::encode_string(&[0; 32]);
    assert_eq!(accept(&signed(&format!("{ORIGIN}\n0\n{root}\n"))), Ok(0));
    assert_eq!(accept(&signed(&format!("{ORIGIN}\n5\n{root}\nan extension\n"))), Ok(5));
    let sizes = ["05", "+5", "-5", "5 ", "5.0", "18446744073709551616"];
    let roots = [
        root.replace("A=", "B="),
        root.replace('=', ""),
        root.replace("AAAA", "AA_A"),
        root[4..].into(),
    ];
    let mut bodies = vec![
        format!("{ORIGIN}\n5\n"),
        format!("\n5\n{root}\n"),
        format!("{ORIGIN}\n5\n{root}\n\nmore\n"),
        format!("{ORIGIN}\n5\n{root}\na\ttab\n"),
        format!("{ORIGIN}\r\n5\r\n{root}\r\n"),
    ];
    bodies.extend(sizes.map(|size| format!("{ORIGIN}\n{size}\n{root}\n")));
    bodies.extend(roots.map(|root| format!("{ORIGIN}\n5\n{root}\n")));
    for body in bodies {
        assert!(matches!(accept(&signed(&body)), Err(Error::Checkpoint(_))), "{body:?}");
    }
    let other = accept(&signed(&format!("other.example\n5\n{root}\n")));
    assert_eq!(other, Err(Error::OtherLog("other.example".into())));
}

#[test]
fn only_a_known_keys_true_line_signs_a_note() {
    let checkpoint = ledger().checkpoint();
    let text = checkpoint.to_string();
    let own_line = format!("{}\n", text.lines().last().unwrap());
    let strangers = |count| (0..count).map(|n| format!("— s{n} AAAAAAAA\n")).collect::<String>();
    assert_eq!(accept(&(text.clone() + &strangers(99))), Ok(5));
    // One name with two ids is how keys rotate.
    assert_eq!(accept(&format!("{text}— {ORIGIN} AAAAAAAA\n")), Ok(5));
    for malformed in [
        text.clone() + &strangers(100),
        text.clone() + &own_line,
        text.clone() + "\n",
        text.clone() + "— s AAAAAA==\n",
        text.clone() + "— s+t AAAAAAAA\n",
        text.clone() + "— s\u{a0}t AAAAAAAA\n",
        text.clone() + "—  AAAAAAAA\n",
        format!("{text}— s {}\n", "A".repeat(SignedCheckpoint::MAX_BYTES)),
        text.replace('—', "-"),
        text.replace("\n\n", "\n"),
        text.trim_end().into(),
        checkpoint.body().into(),
        String::new(),
    ] {
        assert!(matches!(accept(&malformed), Err(Error::Checkpoint(_))), "{malformed:?}");
    }
    assert_eq!(accept(&text.replace("\n5\n", "\n6\n")), Err(Error::BadSignature(ORIGIN.into())));
    let impostor = LogSigner::from_seed(ORIGIN, &[2; 32]).unwrap().sign(5, Digest::of(""));
    for unsigned in [impostor.to_string(), text.replace(&format!("— {ORIGIN}"), "— other")] {
        assert_eq!(accept(&unsigned), Err(Error::NotSigned(ORIGIN.into())));
    }
}

#[test]
fn a_verifier_key_must_fit_its_id_and_its_use() {
    let (log, cosigner) = (signer().key().to_string(), witness(1).key().to_string());
    assert_eq!(format!(" {log}\r\n").parse(), Ok(signer().key().clone()));
    assert!(cosigner.parse::<LogKey>().is_err() && log.parse::<WitnessKey>().is_err());
    let id = log.split('+').nth(1).unwrap();
    let small_order = Base64::encode_string(&[&[1, 1][..], &[0; 31]].concat());
    for bad in [
        log.replace("ledger", "other"),
        log.replace(id, &id.to_uppercase()),
        log.replace(id, "00000000"),
        format!("{ORIGIN}+{id}+{small_order}"),
        format!("PRIVATE+KEY+{log}"),
        log[..log.len() - 4].into(),
        ORIGIN.into(),
    ] {
        assert!(bad.parse::<LogKey>().is_err(), "{bad}");
    }
    // Some of these have a `+` in their base64.
    for seed in 0..10 {
        let key = LogSigner::from_seed("a", &[seed; 32]).unwrap().key().clone();
        assert_eq!(key.to_string().parse(), Ok(key));
    }
    for origin in ["", "a b", "a+b", "a\nb", "é", &"a".repeat(256)] {
        assert!(LogSigner::from_seed(origin, &[1; 32]).is_err(), "{origin:?}");
    }
}

#[test]
fn a_witness_answer_adds_only_its_own_true_line() {
    let (mut checkpoint, one, two) = (ledger().checkpoint(), witness(1), witness(2));
    let plain = checkpoint.clone();
    for answer in [
        two.cosign(&plain, 5),
        one.cosign(&Ledger::default().checkpoint(), 5),
        one.cosign(&plain, 0),
        one.cosign(&plain, 1 << 63),
        "<html>".into(),
    ] {
        assert!(checkpoint.add_cosignature(&answer, one.key()).is_err(), "{answer}");
    }
    for time in [5, 6] {
        let answer = two.cosign(&plain, time) + &one.cosign(&plain, time);
        assert_eq!(checkpoint.add_cosignature(&answer, one.key()).unwrap().time, time);
    }
    assert_eq!(checkpoint.to_string(), format!("{plain}{}", one.cosign(&plain, 6)));
}

#[test]
fn a_quorum_counts_groups_and_refuses_a_false_line() {
    let keys =
        [1, 2, 3].map(|n| format!("witness\tw{n}  {} https://w.example\r\n", witness(n).key()));
    let text = format!(
        "\u{feff}# a comment\n\nlog {}\n{}group either any w1 w2\ngroup top all either w3\nquorum top",
        signer().key(),
        keys.concat()
    );
    let (policy, mut ledger) = (Policy::parse(&text).unwrap(), ledger());
    for (cosigners, is_met) in
        [(&[1, 3][..], true), (&[2, 3], true), (&[1, 2], false), (&[3, 4], false)]
    {
        ledger.cosign(cosigners);
        let accepted =
            policy.accept(ledger.witnessed.as_ref().unwrap()).map(|it| it.cosignatures.len());
        assert_eq!(accepted, if is_met { Ok(2) } else { Err(Error::NoQuorum) });
    }
    ledger.cosign(&[1, 3]);
    let text = ledger.witnessed.unwrap().to_string()
        + &witness(2).cosign(&Ledger::default().checkpoint(), 5);
    assert!(matches!(
        policy.accept(&SignedCheckpoint::parse(&text).unwrap()),
        Err(Error::BadSignature(_))
    ));
}

#[test]
fn a_policy_names_the_line_that_breaks_a_rule() {
    let start = format!(
        "log {}\nwitness a {}\nwitness b {}\n",
        signer().key(),
        witness(1).key(),
        witness(2).key()
    );
    let same_log = LogSigner::from_seed("renamed", &[1; 32]).unwrap();
    let same_witness = WitnessSigner::from_seed("renamed", &[101; 32]).unwrap();
    for rest in [
        "# no quorum".into(),
        "quorum none\nquorum none".into(),
        "quorum c".into(),
        "quorum A".into(),
        "quorum a b".into(),
        "group g any g".into(),
        "group g any".into(),
        "group g all".into(),
        "group g 0 a".into(),
        "group g 3 a b".into(),
        "group g 2 a a".into(),
        "group g any none".into(),
        "group g any a\ngroup h any a".into(),
        "group a any b".into(),
        "group none any a".into(),
        "# \u{1b}".into(),
        "origin x".into(),
        format!("log {}", same_log.key()),
        format!("log {}", witness(3).key()),
        format!("witness c {}", same_witness.key()),
    ] as [String; _]
    {
        let has_quorum = rest.contains("quorum");
        let text = format!("{start}{rest}{}", if has_quorum { "" } else { "\nquorum none" });
        let expected = 3 + rest.lines().count();
        assert!(
            matches!(Policy::parse(&text), Err(Error::Policy { line, .. }) if line == expected),
            "{rest}"
        );
    }
    let mut many = String::new();
    for n in 0..32 {
        let log = LogSigner::from_seed(&format!("l{n}"), &[n; 32]).unwrap();
        many +=
            &format!("log {}\nwitness w{n} {}\ngroup g{n} 1 w{n}\n", log.key(), witness(n).key());
    }
    assert_eq!(Policy::parse(&(many + "quorum g31")).unwrap().witnesses().len(), 32);
}

#[test]
fn a_proof_holds_only_for_its_receipt_and_a_pinned_log() {
    let (mut ledger, pinned) = (ledger(), Policy::of_log(signer().key().clone()));
    let proof = ledger.proof(digest("2"), ledger.checkpoint()).unwrap();
    let text = proof.to_string();
    let state = |text: &str, policy: &Policy| {
        Logged::check_digest(digest("2"), Some(text), policy).as_str()
    };
    let saved = format!("\u{feff}{}\r\n", text.replace('\n', " \r\n"));
    for same in [&text, text.trim_end(), &saved] {
        assert_eq!(state(same, &pinned), "verified");
    }

    let mut backdated = proof.clone();
    backdated.extra.as_mut().unwrap()[55] ^= 1;
    let impostor = LogSigner::from_seed(ORIGIN, &[2; 32]).unwrap();
    for bad in [
        ledger.proof(digest("3"), ledger.checkpoint()).unwrap().to_string(),
        backdated.to_string(),
        Proof { extra: None, ..proof.clone() }.to_string(),
        Proof { path: proof.path[1..].into(), ..proof.clone() }.to_string(),
        Proof { path: vec![proof.path[0]; 65], ..proof.clone() }.to_string(),
        Proof { checkpoint: impostor.sign(5, proof.checkpoint.unverified().root), ..proof }
            .to_string(),
        text.replace("index 2", "index 3"),
        text.replace("index 2", "index 02"),
        text.replace("index 2\n", ""),
        text.replace("@v1", "@v2"),
        text.replacen("\n\n", "\n", 1),
        String::new(),
    ] {
        assert_eq!(state(&bad, &pinned), "invalid", "{bad}");
    }

    let other = LogSigner::from_seed("other.example", &[1; 32]).unwrap();
    assert_eq!(state(&text, &Policy::of_log(other.key().clone())), "other_log");
    assert_eq!(state(&text, &Policy::default()), "not_checked");
    let quorum = Policy::parse(&quorum_policy(2)).unwrap();
    for (cosigners, expected) in [(&[1][..], "not_witnessed"), (&[1, 3], "verified")] {
        ledger.cosign(cosigners);
        let proof = ledger.proof(digest("2"), ledger.witnessed.clone().unwrap()).unwrap();
        assert_eq!(state(&proof.to_string(), &quorum), expected);
    }
}

#[test]
fn a_tile_has_one_path_and_an_exact_length() {
    let last = |level: Level, size| {
        Tile::in_tree(level, level.items(size) / 256, size).map(|it| it.to_string())
    };
    let levels = [0, 1, 2, 3].map(|level| last(Level::Hashes(level), 70_000).unwrap_or_default());
    assert_eq!(levels, ["tile/0/273.p/112", "tile/1/001.p/17", "tile/2/000.p/1", ""]);
    assert_eq!((last(Level::Entries, 0), last(Level::Entries, 256)), (None, None));
    assert_eq!(Tile::parse("tile/entries/x001/x234/067").unwrap().items().start, 1_234_067 * 256);
    assert!(!Tile::parse("tile/63/000.p/1").unwrap().is_within(u64::MAX));
    for bad in [
        "0/5",
        "0/1000",
        "0/001/000",
        "0/x001",
        "0/x000/005",
        "00/000",
        "+0/000",
        "64/000",
        "data/000",
        "0/000.p/0",
        "0/000.p/256",
        "0/000.p/01",
        "0/000.p/",
        "0/000/",
        "0/+01",
        "0/../000",
        "0/x018/x446/x744/x073/x709/x551/615",
    ] {
        assert_eq!(Tile::parse(&format!("tile/{bad}")), None, "{bad}");
    }

    let two = Tile::parse("tile/entries/000.p/2").unwrap();
    assert_eq!(two.read_entries(&bundle(["a", ""]).unwrap()).unwrap(), [&b"a"[..], b""]);
    for body in [bundle(["a"]).unwrap(), bundle(["a", "b", "c"]).unwrap(), vec![0, 0, 0, 2, 1]] {
        assert!(two.read_entries(&body).is_err());
    }
    assert!(two.read_hashes(&[0; 64]).is_ok() && two.read_hashes(&[0; 65]).is_err());
    assert!(bundle([vec![0; 65_536]]).is_err());
}

#[test]
fn an_entry_of_a_known_kind_has_its_length() {
    let hash = Digest::of("");
    let known = [
        Entry::Receipt(hash),
        Entry::erasure(1, 2, &hash.0, "why"),
        Entry::EndOfBackfill { time: 3 },
        Entry::Successor(hash),
    ];
    for entry in known {
        let bytes = entry.encode();
        assert_eq!(Entry::decode(&bytes), Ok(entry));
        assert!(Entry::decode(&bytes[..bytes.len() - 1]).is_err());
        assert!(Entry::decode(&[&bytes[..], &[0]].concat()).is_err());
    }
    assert_eq!(
        (Entry::decode(&[]), Entry::decode(&[9])),
        (Err(Error::Entry), Ok(Entry::Unknown(vec![9])))
    );
}
