//! Numbers, money and times, as people read them.

use awr_model::Time;
use awr_model::receipt::Cost;
use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};

pub(crate) const MILLIS_A_DAY: i64 = 86_400_000;

/// A decimal with commas between its thousands.
fn grouped(decimal: &str) -> String {
    let mut text = String::from(decimal);
    let mut end = text.find('.').unwrap_or(text.len());
    while end > 3 + usize::from(decimal.starts_with('-')) {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

pub(crate) fn count(count: usize) -> String {
    grouped(&count.to_string())
}

/// `1 receipt`, `2 receipts`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub(crate) fn number(number: f64) -> String {
    match number != 0.0 && number.abs() < 1e-6 {
        true => format!("{number:e}"),
        false => grouped(&(number + 0.0).to_string()),
    }
}

/// A number and its unit, if it has one.
pub(crate) fn quantity(value: f64, unit: Option<&str>) -> String {
    unit.map_or_else(|| number(value), |unit| format!("{} {unit}", number(value)))
}

/// Cents, or more digits for less than one unit: a cost never rounds to nothing.
pub(crate) fn money(amount: f64, currency: &str) -> String {
    let digits = match amount + 0.0 {
        0.0 if currency == Cost::UNKNOWN_CURRENCY => return "unknown".into(),
        amount if amount == 0.0 || amount >= 1.0 => grouped(&format!("{amount:.2}")),
        amount if amount < 1e-6 => format!("{amount:.1e}"),
        amount => {
            let fine = format!("{amount:.6}");
            format!("{:0<4}", fine.trim_end_matches('0'))
        }
    };
    format!("{digits} {currency}")
}

/// `part` of `whole`, never rounded to none or all of it.
pub(crate) fn percent(part: usize, whole: usize) -> String {
    match format!("{:.0}", 100.0 * part as f64 / whole.max(1) as f64).as_str() {
        "0" if part > 0 => "<1%".into(),
        "100" if part < whole => ">99%".into(),
        share => format!("{share}%"),
    }
}

pub(crate) fn duration(millis: i64) -> String {
    let (seconds, minutes, hours) = (millis / 1000, millis / 60_000, millis / 3_600_000);
    match millis {
        ..1000 => format!("{millis} ms"),
        1000..60_000 => format!("{seconds}.{} s", millis % 1000 / 100),
        60_000..3_600_000 => format!("{minutes} min {} s", seconds % 60),
        3_600_000..MILLIS_A_DAY => format!("{hours} h {} min", minutes % 60),
        _ => format!("{} d {} h", hours / 24, hours % 24),
    }
}

/// Milliseconds since 1970. Every time in a valid receipt has them.
pub(crate) fn millis(time: &Time) -> i64 {
    time.instant().map_or(0, |instant| instant.unix_millis())
}

fn utc(millis: i64) -> DateTime {
    datetime(1970, 1, 1, 0, 0, 0, 0).saturating_add(SignedDuration::from_millis(millis))
}

pub(crate) fn date(millis: i64) -> String {
    utc(millis).date().to_string()
}

pub(crate) fn clock(millis: i64) -> String {
    format!("{:.0}", utc(millis).time())
}

pub(crate) fn moment(time: &Time) -> String {
    let millis = millis(time);
    format!("{} {} UTC", date(millis), clock(millis))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_never_looks_free_unless_it_is() {
        let shown = [0.0, 0.000_021, 1e-9, 0.5, 0.999_999_9, 1234.5].map(|n| money(n, "USD"));
        let expected = ["0.00", "0.000021", "1.0e-9", "0.50", "1.00", "1,234.50"];
        assert_eq!(shown, expected.map(|digits| format!("{digits} USD")));
        assert_eq!(money(0.0, "XXX"), "unknown");
    }

    #[test]
    fn numbers_group_and_shares_keep_their_ends() {
        assert_eq!([-123.0, -1234.25, 1e6].map(number), ["-123", "-1,234.25", "1,000,000"]);
        assert_eq!([0, 1, 999, 1000].map(|n| percent(n, 1000)), ["0%", "<1%", ">99%", "100%"]);
    }

    #[test]
    fn times_show_in_utc() {
        assert_eq!(moment(&"2027-01-01T01:30:00.9+02".into()), "2026-12-31 23:30:00 UTC");
        assert_eq!(moment(&"9999-12-31T23:59:59Z".into()), "9999-12-31 23:59:59 UTC");
    }
}
