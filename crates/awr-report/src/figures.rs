//! Numbers, money and times, as people read them.

use awr_model::Time;
use awr_model::receipt::Cost;
use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};

/// The length of a day.
pub const MILLIS_A_DAY: i64 = 86_400_000;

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

/// `1,234`.
pub fn count(count: usize) -> String {
    grouped(&count.to_string())
}

/// `1 receipt`, `1,234 receipts`.
pub fn counted(number: usize, noun: &str) -> String {
    awr_model::counted(count(number), noun)
}

/// With all its digits, and commas between its thousands.
pub fn number(number: f64) -> String {
    if number == 0.0 || (1e-6..1e21).contains(&number.abs()) {
        // Adding zero turns -0 into 0.
        grouped(&(number + 0.0).to_string())
    } else {
        format!("{number:e}")
    }
}

/// A number and its unit, if it has one.
pub(crate) fn quantity(value: f64, unit: Option<&str>) -> String {
    unit.map_or_else(|| number(value), |unit| format!("{} {unit}", number(value)))
}

/// The decimals of a currency's smallest unit, by ISO 4217.
fn minor_digits(currency: &str) -> usize {
    match currency {
        "BIF" | "CLP" | "DJF" | "GNF" | "ISK" | "JPY" | "KMF" | "KRW" | "PYG" | "RWF" | "UGX"
        | "UYI" | "VND" | "VUV" | "XAF" | "XOF" | "XPF" => 0,
        "BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => 3,
        "CLF" | "UYW" => 4,
        _ => 2,
    }
}

/// A sum, to its currency's smallest unit. Less than one whole unit gets more digits, so that a
/// cost never rounds to nothing.
pub fn money(amount: f64, currency: &str) -> String {
    let rounded = if amount < 1e-6 {
        format!("{amount:.1e}")
    } else if amount < 1.0 {
        format!("{amount:.6}")
    } else {
        format!("{amount:.0$}", minor_digits(currency))
    };
    exact_money(rounded.parse().unwrap_or(amount), currency)
}

/// An amount that a receipt states, with all its digits but for the noise of a producer's own sums,
/// as in 0.30000000000000004.
pub fn stated_money(amount: f64, currency: &str) -> String {
    exact_money(format!("{amount:.13e}").parse().unwrap_or(amount), currency)
}

/// An amount with every digit, so that no two look the same.
pub(crate) fn exact_money(amount: f64, currency: &str) -> String {
    if amount == 0.0 && currency == Cost::UNKNOWN_CURRENCY {
        return "unknown".into();
    }
    let mut digits = number(amount);
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    if decimals < minor_digits(currency) && !digits.contains('e') {
        if decimals == 0 {
            digits.push('.');
        }
        digits.push_str(&"0".repeat(minor_digits(currency) - decimals));
    }
    format!("{digits} {currency}")
}

/// `part` of `whole`, never rounded to none or all of it.
pub fn percent(part: usize, whole: usize) -> String {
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

/// The UTC date of a time in milliseconds since 1970, such as `2027-01-31`.
pub fn date(millis: i64) -> String {
    utc(millis).date().to_string()
}

/// Its UTC time of day, such as `18:00:00`.
pub fn clock(millis: i64) -> String {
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
        let expected = ["0.00", "0.000021", "1e-9", "0.50", "1.00", "1,234.50"];
        assert_eq!(shown, expected.map(|digits| format!("{digits} USD")));
        assert_eq!(money(0.0, "XXX"), "unknown");
    }

    #[test]
    fn each_currency_has_its_own_digits_and_a_stated_amount_keeps_all() {
        assert_eq!([money(1200.0, "JPY"), money(0.25, "KRW")], ["1,200 JPY", "0.25 KRW"]);
        assert_eq!([money(1.2344, "KWD"), money(2.0, "BHD")], ["1.234 KWD", "2.000 BHD"]);
        assert_eq!(stated_money(5.004, "USD"), "5.004 USD");
        assert_eq!(stated_money(100.5, "JPY"), "100.5 JPY");
        assert_eq!(stated_money(0.1 + 0.2, "USD"), "0.30 USD");
        assert_eq!(money(1e99, "USD"), "1e99 USD");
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
