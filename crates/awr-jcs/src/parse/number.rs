//! Numbers, rounded to the nearest double.

use super::Parser;
use super::fault::{Fault, Parsed};
use crate::Syntax;
use crate::tape::{Node, Span, Tag};

/// A decimal of this many digits survives the trip through a double, digit for digit.
const EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; EXACT_DIGITS] =
    [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
/// ECMAScript writes anything smaller with an exponent.
const SMALLEST_PLAIN: f64 = 1e-6;

impl Parser<'_> {
    /// Parses the number at `start`. Returns its value, and where it ends.
    #[inline]
    pub(super) fn number(&mut self, start: usize) -> Parsed<(Tag, Span, usize)> {
        let negative = self.byte(start) == b'-';
        let first = start + usize::from(negative);
        let (mut mantissa, mut at) = self.digits(0, first);
        let (whole, mut decimals) = (at - first, 0);
        if whole == 0 || (whole > 1 && self.byte(first) == b'0') {
            return Err(self.bad_number(start));
        }
        if self.byte(at) == b'.' {
            let point = at;
            (mantissa, at) = self.digits(mantissa, point + 1);
            decimals = at - point - 1;
            if decimals == 0 {
                return Err(self.bad_number(start));
            }
        }
        if matches!(self.byte(at), b'e' | b'E') || whole + decimals > EXACT_DIGITS {
            return self.general_number(start, at);
        }
        // Both operands are exact, so the one division rounds correctly.
        let size = mantissa as f64 / POWERS_OF_TEN[decimals];
        let canonical = match decimals {
            0 => !negative || mantissa != 0,
            _ => self.byte(at - 1) != b'0' && size >= SMALLEST_PLAIN,
        };
        self.departures += usize::from(!canonical);
        Ok((Tag::Number, Node::number_data(if negative { -size } else { size }), at))
    }

    /// Finishes a number that has many digits, or an exponent at `at`.
    fn general_number(&mut self, start: usize, mut at: usize) -> Parsed<(Tag, Span, usize)> {
        if matches!(self.byte(at), b'e' | b'E') {
            let signed = matches!(self.byte(at + 1), b'+' | b'-');
            (_, at) = self.digits(0, at + 1 + usize::from(signed));
        }
        self.departures += 1;
        let number = self.text[start..at].parse();
        let number = number.map_err(|_| Fault::syntax(Syntax::Number, start))?;
        Ok((Tag::Number, Node::number_data(number), at))
    }

    #[inline(always)]
    fn digits(&self, mut value: u64, mut at: usize) -> (u64, usize) {
        while let digit @ b'0'..=b'9' = self.byte(at) {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            at += 1;
        }
        (value, at)
    }
}
