use std::time::Duration;

use kubernetes::utils::{format_duration, parse_duration};

const LONGEST_MS: u64 = 100_000 * 3_600_000 - 1;

#[test]
fn parses_and_formats() {
    for (text, milliseconds, canonical) in [
        ("0h", 0, "0s"),
        ("500ms", 500, "500ms"),
        ("150m", 9_000_000, "2h30m"),
        ("10s30m1h", 5_410_000, "1h30m10s"),
        ("100ms200ms300ms", 600, "600ms"),
        ("00001m1ms", 60_001, "1m1ms"),
        ("99999h59m59s999ms", LONGEST_MS, "99999h59m59s999ms"),
    ] {
        let duration = Duration::from_millis(milliseconds);
        assert_eq!(parse_duration(text).unwrap(), duration);
        assert_eq!(format_duration(duration).unwrap(), canonical);
    }
}

#[test]
fn refuses_what_the_format_lacks() {
    for text in [
        "",
        "1",
        "h",
        "1m1",
        "1d",
        "1.5h",
        "-15m",
        "+1s",
        "1h30m10s20ms50h",
        "999999h",
        "1s\n",
        "1 s",
        "1µs",
        "１s",
    ] {
        assert!(parse_duration(text).unwrap_err().to_string().contains("is not a duration"), "{text:?}");
    }
    for duration in [Duration::from_micros(1500), Duration::from_millis(LONGEST_MS + 1), Duration::MAX] {
        format_duration(duration).unwrap_err();
    }
}

#[test]
fn random_durations_come_back_unchanged() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..5000 {
        let duration = Duration::from_millis(rng.u64(..=LONGEST_MS) >> rng.u8(..40));
        assert_eq!(parse_duration(&format_duration(duration).unwrap()).unwrap(), duration);
    }
}
