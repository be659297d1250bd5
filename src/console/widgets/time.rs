//! Times as people read them.

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// How long ago, in three or four cells: `now`, `5m`, `3h`, `12d`.
pub fn age(then: Timestamp, now: Timestamp) -> String {
    match now.duration_since(then).as_mins() {
        ..1 => "now".into(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..2880 => format!("{}h", minutes / 60),
        minutes @ ..1_440_000 => format!("{}d", minutes / 1440),
        minutes => format!("{}y", minutes / 525_600),
    }
}

/// In the reviewer's time zone: `Mar 07 14:05`.
pub fn clock(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%b %d %H:%M").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ages_take_the_unit_that_fits() {
        let at = |seconds| Timestamp::from_second(seconds).unwrap();
        let ages = [-90, 59, 60, 3599, 3600, 47 * 3600, 48 * 3600, 100_000_000]
            .map(|seconds| age(at(0), at(seconds)));
        assert_eq!(ages, ["now", "now", "1m", "59m", "1h", "47h", "2d", "3y"]);
    }
}
