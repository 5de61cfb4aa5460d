//! A key's table gives the verdict of `verify_strict`, also on signatures built to tell them apart.
#![cfg(feature = "tables")]

use awr_sig::PublicKey;
use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::{EdwardsPoint, Scalar};
use ed25519_dalek::{Signature, VerifyingKey};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sha2::{Digest, Sha512};

/// Well past the uses that earn a table.
const WARM_UP: usize = 64;

/// The signature equation solved for `r`'s bytes, whatever point they are, with `nonce` as its logarithm.
fn solve(secret: Scalar, key: &[u8; 32], nonce: Scalar, r: [u8; 32], message: &[u8]) -> [u8; 64] {
    let k = Sha512::new().chain_update(r).chain_update(key).chain_update(message).finalize();
    let s = nonce + Scalar::from_bytes_mod_order_wide(&k.into()) * secret;
    Signature::from_components(r, s.to_bytes()).to_bytes()
}

/// The same signature with the group's order added to s.
fn with_large_s(mut signature: [u8; 64]) -> [u8; 64] {
    let mut carry = 1;
    for (byte, order_less_one) in signature[32..].iter_mut().zip((-Scalar::ONE).to_bytes()) {
        [*byte, carry] =
            (u16::from(*byte) + u16::from(order_less_one) + u16::from(carry)).to_le_bytes();
    }
    signature
}

/// Small-order points under a y beyond the field, or a sign bit on x = 0.
fn non_canonical_points() -> [[u8; 32]; 4] {
    let spell = |first, middle, last| {
        std::array::from_fn(|at| {
            [middle, first, last][usize::from(at == 0) + 2 * usize::from(at == 31)]
        })
    };
    [
        spell(0xEE, 0xFF, 0x7F),
        spell(0xED, 0xFF, 0x7F),
        spell(0x01, 0x00, 0x80),
        spell(0xEC, 0xFF, 0xFF),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(25519), ..Default::default() })]

    #[test]
    fn the_verdict_is_always_the_strict_one(
        secret: [u8; 32], key_torsion in prop_oneof![Just(0), 0_usize..8], nonces: [[u8; 32]; 4], message: Vec<u8>, bit in 0_usize..512,
    ) {
        let secret = Scalar::from_bytes_mod_order(secret);
        let bytes = (EdwardsPoint::mul_base(&secret) + EIGHT_TORSION[key_torsion]).compress().to_bytes();
        let (ours, strict) = (PublicKey::from_bytes(&bytes)?, VerifyingKey::from_bytes(&bytes)?);
        for _ in 0..WARM_UP {
            prop_assert!(!ours.verifies(b"", &[0xFF; 64]));
        }

        // A nonce of zero makes R small-order; torsion in R may cancel the key's.
        let nonces = nonces.map(Scalar::from_bytes_mod_order).into_iter().chain([Scalar::ZERO]);
        let points = nonces.flat_map(|nonce| {
            EIGHT_TORSION.map(|torsion| (nonce, (EdwardsPoint::mul_base(&nonce) + torsion).compress().to_bytes()))
        });
        let mut accepted = 0;
        for (nonce, r) in points.chain(non_canonical_points().map(|r| (Scalar::ZERO, r))) {
            let solved = solve(secret, &bytes, nonce, r, &message);
            let mut flipped = solved;
            flipped[bit / 8] ^= 1 << (bit % 8);
            for signature in [solved, flipped, with_large_s(solved)] {
                let expected = strict.verify_strict(&message, &Signature::from_bytes(&signature)).is_ok();
                prop_assert_eq!(ours.verifies(&message, &signature), expected);
                accepted += usize::from(expected);
            }
        }
        prop_assert!(key_torsion > 0 || accepted == 4);
    }
}
