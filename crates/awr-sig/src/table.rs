//! Precomputed multiples of a much-used key, which turn a verification into 64 point additions.
//!
//! Everything here is public data, so nothing needs constant time.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use curve25519_dalek::constants::{ED25519_BASEPOINT_POINT, EIGHT_TORSION};
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::traits::Identity as _;
use curve25519_dalek::{EdwardsPoint, Scalar};
use ed25519_dalek::{Signature, VerifyingKey};
use sha2::{Digest as _, Sha512};

/// Building a table costs about what it saves over this many verifications.
const USES_BEFORE_TABLE: usize = 48;
/// The most key tables alive in the process: 15 MiB.
const MAX_TABLES: usize = 24;
/// One row for each byte of a scalar.
const ROWS: usize = 32;
/// A signed digit's size is at most this.
const ROW_LENGTH: usize = 128;

static LIVE_TABLES: AtomicUsize = AtomicUsize::new(0);
static BASE: LazyLock<Multiples> = LazyLock::new(|| Multiples::of(ED25519_BASEPOINT_POINT));
static SMALL_ORDER: LazyLock<[CompressedEdwardsY; 8]> =
    LazyLock::new(|| EdwardsPoint::compress_batch(&EIGHT_TORSION));

/// A key's table, once the key has earned one.
#[derive(Default)]
pub(crate) struct Slot {
    uses: AtomicUsize,
    table: OnceLock<Table>,
}

impl Slot {
    /// Counts a use. Only the thread that makes the count builds, so no other waits for it.
    pub(crate) fn earned(&self, key: &VerifyingKey) -> Option<&Table> {
        self.table.get().or_else(|| {
            if self.uses.fetch_add(1, Relaxed) + 1 != USES_BEFORE_TABLE {
                return None;
            }
            let claim = |live| (live < MAX_TABLES).then_some(live + 1);
            if LIVE_TABLES.fetch_update(Relaxed, Relaxed, claim).is_err() {
                // A place may be free by the time that the key has earned one again.
                self.uses.store(0, Relaxed);
                return None;
            }
            Some(self.table.get_or_init(|| Table::new(key)))
        })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if self.table.get().is_some() {
            LIVE_TABLES.fetch_sub(1, Relaxed);
        }
    }
}

/// The table of a key that is not of small order.
pub(crate) struct Table {
    key: [u8; 32],
    negated: Multiples,
}

impl Table {
    fn new(key: &VerifyingKey) -> Self {
        Self { key: key.to_bytes(), negated: Multiples::of(-key.to_edwards()) }
    }

    /// `verify_strict` but for its last step; `None` if s is not canonical, or R is of small
    /// order.
    pub(crate) fn equation(&self, message: &[u8], signature: &Signature) -> Option<Box<Equation>> {
        let s = Scalar::from_canonical_bytes(*signature.s_bytes()).into_option()?;
        // Only a canonical encoding can satisfy the equation, so other spellings need no refusal.
        if SMALL_ORDER.iter().any(|point| point.as_bytes() == signature.r_bytes()) {
            return None;
        }
        let hash = Sha512::new().chain_update(signature.r_bytes()).chain_update(self.key);
        let k = Scalar::from_bytes_mod_order_wide(&hash.chain_update(message).finalize().into());
        let mut terms = Terms::new();
        BASE.fetch(&s, &mut terms);
        self.negated.fetch(&k, &mut terms);
        Some(Box::new(Equation { point: terms.sum(), r: *signature.r_bytes() }))
    }
}

/// A signature verifies if `r` is the canonical encoding of `point`, which is sB − kA.
pub(crate) struct Equation {
    point: EdwardsPoint,
    r: [u8; 32],
}

/// Whether each equation holds. Encoding a point takes an inversion, and one serves them all.
pub(crate) fn settle<'a>(
    equations: impl Iterator<Item = &'a Equation> + Clone,
) -> impl Iterator<Item = bool> {
    let points: Vec<_> = equations.clone().map(|equation| equation.point).collect();
    let encoded =
        if points.is_empty() { Vec::new() } else { EdwardsPoint::compress_batch_alloc(&points) };
    equations.zip(encoded).map(|(equation, encoded)| equation.r == encoded.to_bytes())
}

/// Row `i` holds `d · 256^i · P` for `d` from 1 to 128.
struct Multiples(Vec<EdwardsPoint>);

impl Multiples {
    fn of(point: EdwardsPoint) -> Self {
        let (mut points, mut unit) = (Vec::with_capacity(ROWS * ROW_LENGTH), point);
        for _ in 0..ROWS {
            let mut multiple = EdwardsPoint::identity();
            for _ in 0..ROW_LENGTH {
                multiple += unit;
                points.push(multiple);
            }
            unit = multiple + multiple;
        }
        Self(points)
    }

    /// Puts the parts of `scalar · P` among `terms`. A scalar is below 2^253, so its last byte
    /// never carries.
    fn fetch(&self, scalar: &Scalar, terms: &mut Terms) {
        let mut carry = 0;
        for (row, &byte) in self.0.chunks_exact(ROW_LENGTH).zip(scalar.as_bytes()) {
            let digit = usize::from(byte) + carry;
            carry = usize::from(digit > ROW_LENGTH);
            let list = if digit > ROW_LENGTH { &mut terms.subtracted } else { &mut terms.added };
            if let Some(index) = digit.min(256 - digit).checked_sub(1) {
                list.push(row[index]);
            }
        }
    }
}

/// The points of a sum. All are fetched before any is added, so that the cache misses overlap.
struct Terms {
    added: Vec<EdwardsPoint>,
    subtracted: Vec<EdwardsPoint>,
}

impl Terms {
    fn new() -> Self {
        Self { added: Vec::with_capacity(2 * ROWS), subtracted: Vec::with_capacity(2 * ROWS) }
    }

    fn sum(mut self) -> EdwardsPoint {
        let mut sum = self.added.pop().unwrap_or_else(EdwardsPoint::identity);
        for point in &self.added {
            sum += point;
        }
        for point in &self.subtracted {
            sum -= point;
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_are_earned_bounded_and_given_back() {
        let key = VerifyingKey::from(ED25519_BASEPOINT_POINT);
        let earn = |slot: &Slot| (1..=USES_BEFORE_TABLE).find(|_| slot.earned(&key).is_some());
        let mut slots: Vec<_> = (0..MAX_TABLES).map(|_| Slot::default()).collect();
        assert!(slots.iter().all(|slot| earn(slot) == Some(USES_BEFORE_TABLE)));
        let late = Slot::default();
        assert_eq!(earn(&late), None);
        slots.pop();
        assert_eq!(earn(&late), Some(USES_BEFORE_TABLE));
    }

    #[test]
    fn every_digit_gives_its_product() {
        for byte in 0..=u8::MAX {
            let mut bytes = [byte; 32];
            bytes[31] &= 0x0F;
            let scalar = Scalar::from_bytes_mod_order(bytes);
            let mut terms = Terms::new();
            BASE.fetch(&scalar, &mut terms);
            assert_eq!(terms.sum(), EdwardsPoint::mul_base(&scalar));
        }
    }
}
