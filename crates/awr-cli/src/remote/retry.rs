//! How long to wait before a request is sent again.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

const FIRST_WAIT: Duration = Duration::from_millis(250);
/// Each wait is twice the last, so these come to half a minute: time for a server to restart.
const MAX_UNASKED: u32 = 7;
/// A server that has never answered is more likely misspelt than restarting.
const MAX_BEFORE_FIRST_ANSWER: u32 = 3;
/// For all the waits of one request that the server asks for.
const MAX_WAITED: Duration = Duration::from_secs(600);

/// The waits of one request.
#[derive(Default)]
pub(super) struct Backoff {
    unasked: u32,
    waited: Duration,
}

impl Backoff {
    /// The next wait, or `None` if it is time to give up.
    pub(super) fn next(&mut self, asked: Option<Duration>, has_answered: bool) -> Option<Duration> {
        let wait = match asked {
            Some(asked) => asked.max(FIRST_WAIT),
            None => {
                let most = if has_answered { MAX_UNASKED } else { MAX_BEFORE_FIRST_ANSWER };
                if self.unasked >= most {
                    return None;
                }
                self.unasked += 1;
                FIRST_WAIT * (1 << (self.unasked - 1))
            }
        };
        self.waited = self.waited.saturating_add(wait);
        (self.waited <= MAX_WAITED).then_some(wait)
    }
}

/// The wait that a `Retry-After` header asks for, as seconds or as a date.
pub(super) fn asked_by(retry_after: &str, now: Timestamp) -> Option<Duration> {
    if let Ok(seconds) = retry_after.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let then = DateTimeParser::new().parse_timestamp(retry_after).ok()?;
    Some(then.duration_since(now).try_into().unwrap_or(Duration::ZERO))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_waits_as_asked_but_not_for_ever() {
        let now = "2027-01-02T10:00:00Z".parse().unwrap();
        let asked = ["7", "Sat, 02 Jan 2027 10:00:07 GMT"].map(|header| asked_by(header, now));
        assert_eq!(asked, [Some(Duration::from_secs(7)); 2]);
        assert_eq!(asked_by("soon", now), None);

        for (asked, has_answered, retries) in [
            (asked[0], true, 85),
            (Some(Duration::MAX), true, 0),
            (None, true, 7),
            (None, false, 3),
        ] {
            let mut backoff = Backoff::default();
            let waits: Vec<_> = std::iter::from_fn(|| backoff.next(asked, has_answered)).collect();
            assert_eq!(waits.len(), retries);
            assert!(waits.iter().all(|wait| asked.is_none_or(|asked| *wait == asked)));
        }
    }
}
