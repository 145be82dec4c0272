use kubernetes::{
    Value,
    rust_decimal::Decimal,
    utils::{format_quantity, parse_quantity},
};
use test_support::awkward;

fn decimal(text: &str) -> Decimal {
    text.parse().unwrap()
}

#[test]
fn reads_every_case_as_the_server_did() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../cases/quantities.json")).unwrap();
    for case in cases {
        let outcome = parse_quantity(case["input"].as_str().unwrap());
        assert_eq!(outcome.map_or("error".to_owned(), |value| value.to_string()), case["value"], "{case}");
    }
}

#[test]
fn a_value_out_of_range_is_an_error() {
    for text in ["1e29", "1e2147483647", "1000000000000E", &"9".repeat(100_000)] {
        assert!(parse_quantity(text).unwrap_err().to_string().contains("out of range"));
    }
}

#[test]
fn a_binary_amount_stops_where_the_server_stops_it() {
    for text in ["8Ei", "544.64168006615Ei", "99999999999999999999Ei"] {
        assert_eq!(parse_quantity(text).unwrap(), i64::MAX.into());
    }
}

#[test]
fn formats_in_the_unit_asked_for() {
    for (value, suffix, quantize, expected) in [
        ("0.25", "m", None, "250m"),
        ("0.000", "Gi", None, "0Gi"),
        ("-1536", "Ki", None, "-1.5Ki"),
        ("1500", "", None, "1500"),
        ("1", "Gi", None, "0.000000000931322574615478515625Gi"),
        ("79228162514264337593543950335", "n", None, "79228162514264337593543950335000000000n"),
        ("0.0000000000000000000000000001", "E", None, "0.0000000000000000000000000000000000000000000001E"),
        ("2500", "k", Some("1"), "2k"),
        ("3500", "k", Some("1"), "4k"),
        ("1024", "Ki", Some("0.01"), "1.00Ki"),
        ("1", "Ei", Some("0.1"), "0.0Ei"),
        ("1.26", "", Some("0.1"), "1.3"),
    ] {
        assert_eq!(format_quantity(decimal(value), suffix, quantize.map(decimal)).unwrap(), expected);
    }
    for suffix in ["K", "ki", "GB", "e3"] {
        assert!(format_quantity(Decimal::ONE, suffix, None).unwrap_err().to_string().contains("suffix"));
    }
    format_quantity(Decimal::MAX, "n", Some(Decimal::ONE)).unwrap_err();
}

#[test]
fn random_amounts_come_back_unchanged_in_any_unit() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..5000 {
        let value = Decimal::new(rng.i64(..) >> rng.u8(1..64), rng.u32(..=9));
        let text =
            format_quantity(value, awkward::pick(&mut rng, "n u m k M G T P E Ki Mi Gi Ti Pi Ei"), None)
                .unwrap();
        assert_eq!(parse_quantity(&text).unwrap(), value, "{text}");
    }
}
