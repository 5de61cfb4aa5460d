//! Roots and proofs against an independent model, which builds the tree level by level.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use awr_digest::{Commitment, Digest, Error, Proof, Trace, Tree};
use awr_jcs::Document;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sha2::{Digest as _, Sha256};

/// A span that is not written in its canonical form.
fn span(number: u8) -> Document<'static> {
    Document::parse(format!(r#"{{ "n": {number}.0, "a": "\u0078" }}"#)).unwrap()
}

fn tree(numbers: &[u8]) -> Tree {
    let mut trace = Trace::new();
    numbers.iter().for_each(|&number| trace.add(span(number).root()).unwrap());
    trace.finish()
}

/// Every level from the leaves up. A node without a sibling rises as it is.
fn levels(numbers: &[u8]) -> Vec<Vec<Digest>> {
    let hash = |bytes: &[u8]| Digest(Sha256::digest(bytes).into());
    let leaf = |number| hash(format!("\0{{\"a\":\"x\",\"n\":{number}}}").as_bytes());
    let mut leaves: Vec<_> = numbers.iter().map(leaf).collect();
    leaves.sort_by_key(|leaf| leaf.0);
    let parent = |pair: &[Digest]| match pair {
        [left, right] => hash(&[&[1][..], &left.0, &right.0].concat()),
        _ => pair[0],
    };
    let up = |level: &Vec<_>| (level.len() > 1).then(|| level.chunks(2).map(parent).collect());
    std::iter::successors(Some(leaves), up).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: RngSeed::Fixed(6962), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn roots_and_paths_are_the_models(numbers in prop::collection::vec(0..60_u8, 1..70)) {
        let (tree, levels) = (tree(&numbers), levels(&numbers));
        prop_assert_eq!(tree.root(), levels.last().unwrap()[0]);
        prop_assert_eq!(tree.leaf_count(), numbers.len() as u64);
        for number in numbers {
            let proof = tree.prove(span(number).root())?.unwrap();
            let index = usize::try_from(proof.leaf_index)?;
            let sibling = |(height, level): (usize, &Vec<_>)| level.get((index >> height) ^ 1).copied();
            let path: Vec<_> = levels.iter().enumerate().filter_map(sibling).collect();
            prop_assert_eq!(&proof.audit_path, &path);
            proof.verify(span(number).root(), &tree.commitment())?;
        }
    }

    #[test]
    fn order_and_parts_do_not_matter(numbers in prop::collection::vec(any::<u8>(), 0..40)) {
        let (mut odd, mut even) = (Trace::new(), Trace::new());
        for &number in numbers.iter().rev() {
            if number % 2 == 1 { &mut odd } else { &mut even }.add(span(number).root())?;
        }
        prop_assert_eq!(odd.join(even).finish().commitment(), tree(&numbers).commitment());
    }

    #[test]
    fn no_altered_proof_holds(count in 2..40_u8, pick: u8, step in 1..u64::MAX) {
        let (tree, span) = (tree(&Vec::from_iter(0..count)), span(pick % count));
        let sound = tree.prove(span.root())?.unwrap();
        let changes: [&dyn Fn(&mut Proof); 6] = [
            &|proof| proof.leaf_index ^= 1,
            &|proof| proof.leaf_index = proof.leaf_index.wrapping_add(step),
            &|proof| proof.leaf_count = proof.leaf_count.wrapping_add(step),
            &|proof| proof.audit_path[0].0[usize::from(pick % 32)] ^= 1,
            &|proof| proof.audit_path.push(tree.root()),
            &|proof| proof.audit_path.truncate(proof.audit_path.len() - 1),
        ];
        for change in changes {
            let mut proof = sound.clone();
            change(&mut proof);
            let refusal = proof.verify(span.root(), &tree.commitment());
            prop_assert!(matches!(refusal, Err(awr_digest::Error::NotIncluded)), "{proof:?}");
        }
        let stranger = self::span(count);
        prop_assert!(sound.verify(stranger.root(), &tree.commitment()).is_err());
        prop_assert_eq!(tree.prove(stranger.root())?, None);
    }
}

#[test]
fn a_large_trace_keeps_every_span() {
    let numbers: Vec<u8> = (0..=255).cycle().take(5000).collect();
    assert_eq!(tree(&numbers).root(), levels(&numbers).last().unwrap()[0]);
}

#[test]
fn an_empty_trace_has_the_hash_of_nothing() {
    assert_eq!(tree(&[]).root().0, <[u8; 32]>::from(Sha256::digest([])));
}

#[test]
fn a_commitment_holds_by_its_root_and_any_stated_count() {
    let tree = tree(&[1, 1, 2]);
    let holds = |rest: &str| {
        let item = Document::parse(format!(r#"{{"root": "{}"{rest}}}"#, tree.root())).unwrap();
        Commitment::read(item.root()).map(|commitment| commitment.holds(&tree))
    };
    assert_eq!(holds(""), Some(true));
    assert_eq!(holds(r#", "leaf_count": 3.0"#), Some(true));
    assert_eq!(holds(r#", "leaf_count": 2"#), Some(false));
    assert_eq!(holds(r#", "leaf_count": -1"#), None);
    assert!(!self::tree(&[1, 2]).commitment().holds(&tree));
}

#[test]
fn a_large_integer_is_rounded_only_to_check_a_commitment() {
    let root = |text: &str| {
        let (span, mut trace) = (Document::parse(text).unwrap(), Trace::new());
        assert!(matches!(trace.add(span.root()), Err(Error::RoundedInteger(at)) if at == "/t"));
        trace.add_rounding(span.root()).unwrap();
        let tree = trace.finish();
        assert!(tree.prove(span.root()).is_err());
        tree.commitment()
    };
    assert_eq!(root(r#"{"t": 9007199254740993}"#), root(r#"{"t": 9007199254740992}"#));
}
