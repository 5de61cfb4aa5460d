//! `date-time` and `uri-reference`, against the contract's grammars as regular expressions.
#![no_main]

use std::sync::LazyLock;

use awr_model::schema::{Timestamp, is_uri_reference};
use chrono::{NaiveDate, TimeDelta, Timelike};
use regex::Regex;

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let blank =
        r"\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";
    let pattern = format!(
        r"^(DDDD)-(DD)-(DD)[Tt{blank}](DD):(DD):(DD)(?:\.(D+))?(?:[Zz]|([+-])(DD)(?::?(DD))?)$"
    );
    Regex::new(&pattern.replace('D', "[0-9]")).unwrap()
});

static URI: LazyLock<Regex> = LazyLock::new(|| {
    let (safe, escape) = (r"A-Za-z0-9._\~!$\&'()*+,;=:\-", "%[0-9A-Fa-f]{2}");
    let p = format!(r#"(?:[{safe}"@/]|{escape})"#);
    let tail = format!(r"(?:\?(?:{p}|\?)*)?(?:#(?:{p}|\?)*)?");
    let (h, octet) = ("[0-9A-Fa-f]{1,4}", "(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])");
    let low = format!(r"(?:{h}:{h}|(?:{octet}\.){{3}}{octet})");
    let short = (0..=7).map(|before| {
        let head = if before == 0 {
            String::new()
        } else {
            format!("(?:(?:{h}:){{0,{}}}{h})?", before - 1)
        };
        match before {
            7 => format!("{head}::"),
            6 => format!("{head}::{h}"),
            _ => format!("{head}::(?:{h}:){{{}}}{low}", 5 - before),
        }
    });
    let short = short.collect::<Vec<_>>().join("|");
    let address = format!(r"(?:{h}:){{6}}{low}|{short}|[Vv][0-9A-Fa-f]+\.[{safe}]+");
    let host =
        format!(r"(?:[A-Za-z][A-Za-z0-9+.-]*:)?//?(?:(?:[{safe}]|{escape})*@)?\[(?:{address})\]");
    Regex::new(&format!("^(?:{p}*|{host}(?::[0-9]*)?(?:/{p}*)?){tail}$")).unwrap()
});

fn instant(text: &str) -> Option<i64> {
    let parts = TIME.captures(text)?;
    let number =
        |group| parts.get(group).map_or(0, |digits| digits.as_str().parse::<u32>().unwrap());
    let date = NaiveDate::from_ymd_opt(number(1).try_into().ok()?, number(2), number(3))?;
    let sign = if parts.get(8).is_some_and(|sign| sign.as_str() == "-") { -1 } else { 1 };
    let offset = TimeDelta::minutes(sign * i64::from(number(9) * 60 + number(10)));
    let minute = date.and_hms_opt(number(4), number(5), 0)? - offset;
    let last_second = if (minute.hour(), minute.minute()) == (23, 59) { 60 } else { 59 };
    let millis: i64 =
        format!("{:0<3.3}", parts.get(7).map_or("", |it| it.as_str())).parse().ok()?;
    (number(6) <= last_second && number(9) < 24 && number(10) < 60)
        .then(|| minute.and_utc().timestamp_millis() + i64::from(number(6)) * 1000 + millis)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_eq!(Timestamp::parse(text).map(Timestamp::unix_millis), instant(text));
    assert_eq!(is_uri_reference(text), URI.is_match(text));
});
