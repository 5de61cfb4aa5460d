//! The `date-time` format.

use super::is_blank;

const MINUTES_A_DAY: i64 = 24 * 60;

/// An instant as the contract compares them: cut to whole milliseconds, with second 60 as the next
/// minute's second 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    /// Reads a `date-time`: a real date, `T`, `t` or one blank, `hh:mm:ss[.digits]`, then `Z`, `z`
    /// or `±hh[[:]mm]`.
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        let (date, rest) = text.split_at_checked(10)?;
        let time = match rest.strip_prefix('T') {
            Some(time) => time,
            None => rest.strip_prefix(|between| between == 't' || is_blank(between))?,
        };
        let (&[h0, h1, b':', m0, m1, b':', s0, s1], rest) = time.as_bytes().split_first_chunk()?
        else {
            return None;
        };
        let (millis, zone) = fraction(rest)?;
        let minute = pair(h0, h1, 23)? * 60 + pair(m0, m1, 59)? - offset(zone)?;
        let second = pair(s0, s1, 60)?;
        if second == 60 && minute.rem_euclid(MINUTES_A_DAY) != MINUTES_A_DAY - 1 {
            return None;
        }
        let minute = days_since_1970(date.as_bytes())? * MINUTES_A_DAY + minute;
        Some(Self((minute * 60 + second) * 1000 + millis))
    }

    /// Milliseconds since 1970-01-01T00:00:00Z.
    pub fn unix_millis(self) -> i64 {
        self.0
    }
}

/// Two digits that make at most `most`.
#[inline]
fn pair(tens: u8, ones: u8, most: i64) -> Option<i64> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    let value = i64::from(tens) * 10 + i64::from(ones);
    (tens < 10 && ones < 10 && value <= most).then_some(value)
}

/// The whole milliseconds of an optional fraction, and what follows it.
#[inline(always)]
fn fraction(text: &[u8]) -> Option<(i64, &[u8])> {
    let [b'.', rest @ ..] = text else { return Some((0, text)) };
    let (digits, rest) =
        rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let millis =
        digits.iter().zip([100, 10, 1]).map(|(digit, unit)| i64::from(digit - b'0') * unit);
    (!digits.is_empty()).then(|| (millis.sum(), rest))
}

/// Minutes east of UTC.
#[inline(always)]
fn offset(zone: &[u8]) -> Option<i64> {
    let (sign, hours, minutes) = match *zone {
        [b'Z' | b'z'] => return Some(0),
        [sign, h0, h1] => (sign, pair(h0, h1, 23)?, 0),
        [sign, h0, h1, m0, m1] | [sign, h0, h1, b':', m0, m1] => {
            (sign, pair(h0, h1, 23)?, pair(m0, m1, 59)?)
        }
        _ => return None,
    };
    match sign {
        b'+' => Some(hours * 60 + minutes),
        b'-' => Some(-(hours * 60 + minutes)),
        _ => None,
    }
}

#[inline(always)]
fn days_since_1970(date: &[u8]) -> Option<i64> {
    /// From 0000-03-01.
    const DAYS_TO_1970: i64 = 719_468;
    const LONGEST_MONTHS: [i64; 13] = [0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let &[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1] = date else { return None };
    let (year, month) = (pair(y0, y1, 99)? * 100 + pair(y2, y3, 99)?, pair(m0, m1, 12)?);
    let day = pair(d0, d1, LONGEST_MONTHS[usize::try_from(month).ok()?]).filter(|day| *day > 0)?;
    if day == 29 && month == 2 && (year % 4 != 0 || year % 100 == 0 && year % 400 != 0) {
        return None;
    }
    // Years that start in March have the leap day last, and five of their months make 153 days.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    Some(year * 365 + leap_days + (153 * month + 2) / 5 + day - 1 - DAYS_TO_1970)
}
