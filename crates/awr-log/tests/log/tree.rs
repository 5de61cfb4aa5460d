//! Roots and proofs against those of `ct-merkle`, and tile paths there and back.

use std::collections::HashMap;

use awr_log::merkle::{self, Edge, Plan, Subtree};
use awr_log::tile::{Level, Tile};
use awr_model::Digest;
use ct_merkle::mem_backed_tree::MemoryBackedTree;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sha2::Sha256;

/// The same entries in our tree and in theirs.
struct Both {
    edge: Edge,
    stored: HashMap<Subtree, Digest>,
    theirs: MemoryBackedTree<Sha256, [u8; 8]>,
}

impl Both {
    fn of(size: u64) -> Self {
        let mut both =
            Self { edge: Edge::new(), stored: HashMap::new(), theirs: MemoryBackedTree::new() };
        for index in 0..size {
            both.stored.extend(both.edge.append(leaf(index)));
            both.theirs.push(index.to_be_bytes());
        }
        both
    }

    /// It is made only from the subtrees that the plan listed beforehand.
    fn proof(&self, plan: Option<Plan>) -> Vec<Digest> {
        let plan = plan.unwrap();
        let fetched: HashMap<_, _> =
            plan.subtrees().into_iter().map(|it| (it, self.stored[&it])).collect();
        plan.proof(|subtree| fetched.get(&subtree).copied()).unwrap()
    }
}

fn leaf(index: u64) -> Digest {
    merkle::leaf(&index.to_be_bytes())
}

fn bytes(proof: &[Digest]) -> Vec<u8> {
    proof.iter().flat_map(|hash| hash.0).collect()
}

/// The proof with one hash too many, one too few, and each one changed.
fn damaged(proof: &[Digest]) -> Vec<Vec<Digest>> {
    let other = Digest::of("other");
    let mut all = vec![[proof, &[other]].concat(), [&[other], proof].concat()];
    for index in 0..proof.len() {
        all.push([&proof[..index], &proof[index + 1..]].concat());
        all.push([&proof[..index], &[other], &proof[index + 1..]].concat());
    }
    all
}

fn sizes() -> impl Strategy<Value = (u64, u64)> {
    prop_oneof![1..20_u64, 1..600_u64].prop_flat_map(|size| (0..size, Just(size)))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(9162), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn inclusion_proofs_are_theirs((index, size) in sizes()) {
        let both = Both::of(size);
        let (root, proof) = (both.edge.root(), both.proof(Plan::inclusion(index, size)));
        prop_assert_eq!(root.0.to_vec(), both.theirs.root().as_bytes().to_vec());
        let theirs = both.theirs.prove_inclusion(index.try_into().unwrap());
        prop_assert_eq!(bytes(&proof), theirs.as_bytes());

        prop_assert!(merkle::includes(root, size, leaf(index), index, &proof));
        prop_assert!(!merkle::includes(root, size, leaf(index + 1), index, &proof));
        prop_assert!(!merkle::includes(root, size, leaf(index), index + 1, &proof));
        for proof in damaged(&proof) {
            prop_assert!(!merkle::includes(root, size, leaf(index), index, &proof));
        }
    }

    #[test]
    fn consistency_proofs_are_theirs((added, size) in sizes()) {
        let (both, old) = (Both::of(size), size - added);
        let proof = both.proof(Plan::consistency(old, size));
        let theirs = both.theirs.prove_consistency(added.try_into().unwrap());
        prop_assert_eq!(bytes(&proof), theirs.as_bytes());

        let (root, old_root) = (both.edge.root(), Both::of(old).edge.root());
        prop_assert!(merkle::extends(root, size, old_root, old, &proof));
        prop_assert!(!merkle::extends(root, size, leaf(size), old, &proof));
        prop_assert!(!merkle::extends(leaf(size), size, old_root, old, &proof));
        for proof in damaged(&proof) {
            prop_assert!(!merkle::extends(root, size, old_root, old, &proof));
        }
    }

    #[test]
    fn an_edge_survives_being_stored((old, size) in sizes()) {
        let (both, edge) = (Both::of(size), Both::of(old).edge);
        prop_assert_eq!(Edge::from_bytes(old, &edge.to_bytes()), Some(edge.clone()));
        prop_assert_eq!(Edge::from_bytes(old, &[edge.to_bytes(), vec![0; 32]].concat()), None);
        prop_assert_eq!(Edge::from_stored(old, |it| both.stored.get(&it).copied()), Some(edge));
    }

    #[test]
    fn a_tile_is_found_by_its_path(level in 0..7_u32, size in 1..u64::MAX, shift in 0..56_u32, back in 0..3_u64) {
        let (level, size) = (Level::Hashes(level), size >> shift);
        if let Some(tile) = Tile::in_tree(level, (level.items(size) / 256).saturating_sub(back), size) {
            prop_assert!(tile.is_within(size));
            prop_assert_eq!(Tile::parse(&tile.to_string()), Some(tile));
        }
    }
}

#[test]
fn the_empty_tree_starts_every_other() {
    let (empty, root) = (Edge::new().root(), Both::of(5).edge.root());
    assert_eq!(Both::of(5).proof(Plan::consistency(0, 5)), []);
    assert!(merkle::extends(root, 5, empty, 0, &[]) && merkle::extends(empty, 0, empty, 0, &[]));
    assert!(!merkle::extends(root, 5, empty, 0, &[root]));
    assert!(!merkle::extends(root, 5, root, 0, &[]) && !merkle::extends(root, 0, empty, 0, &[]));
    assert!(!merkle::extends(empty, 0, root, 5, &[]));
    assert_eq!((Plan::inclusion(0, 0), Plan::consistency(6, 5)), (None, None));
    assert!(Plan::inclusion(u64::MAX - 1, u64::MAX).is_some());
}
