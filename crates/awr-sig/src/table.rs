//! Precomputed multiples of a much-used key, which turn a verification into 55 to 64 point additions.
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
/// The bits of a scalar that one addition covers. Such a table takes 640 KiB.
const WIDTH: usize = 8;
/// All keys share the base point, so in a long run it earns a wider table, of 3.6 MiB.
const WIDE: usize = 11;
const USES_BEFORE_WIDE_BASE: usize = 1024;
/// A scalar is below 2^252 + 2^125, so the digit that holds its last bit never carries.
const SCALAR_BITS: usize = 253;

static LIVE_TABLES: AtomicUsize = AtomicUsize::new(0);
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
        Self { key: key.to_bytes(), negated: Multiples::of(-key.to_edwards(), WIDTH) }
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
        base().fetch(&s, &mut terms);
        self.negated.fetch(&k, &mut terms);
        Some(Box::new(Equation { point: terms.sum(), r: *signature.r_bytes() }))
    }
}

/// The multiples of the base point. Only the thread that makes the count builds the wide ones.
fn base() -> &'static Multiples {
    static NARROW_BASE: OnceLock<Multiples> = OnceLock::new();
    static WIDE_BASE: OnceLock<Multiples> = OnceLock::new();
    static USES: AtomicUsize = AtomicUsize::new(0);
    if let Some(wide) = WIDE_BASE.get() {
        return wide;
    }
    if USES.fetch_add(1, Relaxed) + 1 == USES_BEFORE_WIDE_BASE {
        return WIDE_BASE.get_or_init(|| Multiples::of(ED25519_BASEPOINT_POINT, WIDE));
    }
    NARROW_BASE.get_or_init(|| Multiples::of(ED25519_BASEPOINT_POINT, WIDTH))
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

/// Row `i` holds `d · 2^(width·i) · P` for `d` from 1 to `2^(width−1)`.
struct Multiples {
    points: Vec<EdwardsPoint>,
    width: usize,
}

impl Multiples {
    fn of(point: EdwardsPoint, width: usize) -> Self {
        let (rows, row_length) = (SCALAR_BITS.div_ceil(width), 1 << (width - 1));
        let (mut points, mut unit) = (Vec::with_capacity(rows * row_length), point);
        for _ in 0..rows {
            let mut multiple = EdwardsPoint::identity();
            for _ in 0..row_length {
                multiple += unit;
                points.push(multiple);
            }
            unit = multiple + multiple;
        }
        Self { points, width }
    }

    /// Puts the parts of `scalar · P` among `terms`. A digit above half its range is written as
    /// a negative one, and carries.
    fn fetch(&self, scalar: &Scalar, terms: &mut Terms) {
        let mut bytes = [0; 34];
        bytes[..32].copy_from_slice(scalar.as_bytes());
        let (range, mut carry) = (1 << self.width, 0);
        for (number, row) in self.points.chunks_exact(range / 2).enumerate() {
            let (byte, shift) = (number * self.width / 8, number * self.width % 8);
            let [low, middle, high] = [0, 1, 2].map(|next| usize::from(bytes[byte + next]));
            let digit = ((low | middle << 8 | high << 16) >> shift & (range - 1)) + carry;
            carry = usize::from(digit > range / 2);
            let list = if carry == 1 { &mut terms.subtracted } else { &mut terms.added };
            if let Some(index) = digit.min(range - digit).checked_sub(1) {
                list.extend_from_slice(&row[index..=index]);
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
        let most = 2 * SCALAR_BITS.div_ceil(WIDTH);
        Self { added: Vec::with_capacity(most), subtracted: Vec::with_capacity(most) }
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
        for width in [WIDTH, WIDE] {
            let multiples = Multiples::of(ED25519_BASEPOINT_POINT, width);
            // The largest scalars, and those with one digit in every place but the last.
            let mut scalars = vec![-Scalar::ONE, -Scalar::from(u128::MAX)];
            for digit in 0..1_u64 << width {
                let mut scalar = Scalar::ZERO;
                for _ in 0..252 / width {
                    scalar = scalar * Scalar::from(1_u64 << width) + Scalar::from(digit);
                }
                scalars.extend([scalar, -scalar]);
            }
            for scalar in scalars {
                let mut terms = Terms::new();
                multiples.fetch(&scalar, &mut terms);
                assert_eq!(terms.sum(), EdwardsPoint::mul_base(&scalar), "{width}: {scalar:?}");
            }
        }
    }
}
