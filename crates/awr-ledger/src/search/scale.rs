//! Ranges as terms, so that one index serves words, dates and costs together.
//!
//! A value is put on a scale of steps, and indexed under its step and under the runs of 8, 64 and
//! 512 steps that hold it. Any range of steps is then a few dozen runs at most. A step is coarser
//! than a value, so what the terms find is compared exactly afterwards.

use crate::time::DAY_MILLIS;

const LEVELS: u32 = 4;
/// A run is 2³ runs of the level below.
const LEVEL_BITS: u32 = 3;
/// 2020-01-01, in days. All earlier days share the first step.
const FIRST_DAY: i64 = 18_262;
/// The steps of a cost are its exponent and three more bits, from 2⁻³² up.
const COST_SHIFT: u32 = 49;
const FIRST_COST: i64 = (1023 - 32) * 8;
const BLOCK_BITS: u32 = 12;
/// The positions in one step.
pub(super) const BLOCK: i64 = 1 << BLOCK_BITS;

/// A cost as a whole number that sorts as the cost does.
pub(crate) fn cost_bits(cost: f64) -> i64 {
    if cost > 0.0 { cost.to_bits().cast_signed() } else { 0 }
}

#[derive(Clone, Copy)]
pub(super) enum Scale {
    /// Of Unix milliseconds.
    Day,
    /// Of [`cost_bits`].
    Cost,
    /// Of positions in the order of import.
    Position,
}

impl Scale {
    pub(super) fn letter(self) -> char {
        match self {
            Self::Day => 'd',
            Self::Cost => 'c',
            Self::Position => 'p',
        }
    }

    fn step(self, value: i64) -> i64 {
        match self {
            Self::Day => (value.div_euclid(DAY_MILLIS) - FIRST_DAY).clamp(0, 8191),
            Self::Cost => ((value >> COST_SHIFT) - FIRST_COST).clamp(0, 511),
            Self::Position => (value >> BLOCK_BITS).clamp(0, 8191),
        }
    }

    /// The runs that hold `value`, each as its level and its number.
    pub(super) fn runs_holding(self, value: i64) -> impl Iterator<Item = (u32, i64)> {
        (0..LEVELS).map(move |level| (level, self.step(value) >> (level * LEVEL_BITS)))
    }

    /// Runs that together hold every value from `least` to `most`.
    pub(super) fn runs_covering(self, least: i64, most: i64) -> Vec<(u32, i64)> {
        let (mut step, last, mut runs) = (self.step(least), self.step(most), Vec::new());
        while step <= last {
            let mut level = LEVELS - 1;
            while step % run_length(level) != 0 || step + run_length(level) - 1 > last {
                level -= 1;
            }
            runs.push((level, step / run_length(level)));
            step += run_length(level);
        }
        runs
    }
}

fn run_length(level: u32) -> i64 {
    1 << (level * LEVEL_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_shares_a_run_with_exactly_the_steps_in_it() {
        let steps = [0, 1, 7, 8, 63, 64, 100, 511, 512, 513, 4000, 8190, 8191];
        for first in steps {
            for last in steps {
                let runs = Scale::Position.runs_covering(first * BLOCK, last * BLOCK);
                assert!(runs.len() < 60);
                for step in steps {
                    let found =
                        Scale::Position.runs_holding(step * BLOCK).any(|it| runs.contains(&it));
                    assert_eq!(found, (first..=last).contains(&step), "{first} {step} {last}");
                }
            }
        }
    }
}
