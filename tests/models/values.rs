use std::collections::HashSet;

use kubernetes::{client::*, json};

use crate::decode;

#[test]
fn a_quantity_keeps_its_text_and_compares_by_value() {
    assert_eq!(json!(Quantity::from("0.5")), "0.5");
    assert_eq!(Quantity::from("0.5"), Quantity::from("500m"));
    assert!(Quantity::from("1G") < Quantity::from("1Gi"));
    assert_eq!(["1Ki", "1024", "1.024k"].map(Quantity::from).into_iter().collect::<HashSet<_>>().len(), 1);
}

#[test]
fn a_quantity_without_a_value_compares_by_text() {
    for text in ["", "lots", "1e999999999", "Gi"] {
        assert_eq!(Quantity::from(text).value(), None, "{text}");
        assert_eq!(Quantity::from(text), Quantity::from(text));
        assert_ne!(Quantity::from(text), Quantity::from(0));
    }
}

#[test]
fn bytes_are_base64_only_on_the_wire() {
    assert_eq!(decode::<ByteString>(json!("/wAB\r\nAg==")).as_bytes(), [255, 0, 1, 2]);
    assert_eq!(json!(ByteString::from([255, 0, 1, 2])), "/wABAg==");
    let error = serde_json::from_value::<V1Secret>(json!({"data": {"key": "hunter2!"}})).unwrap_err();
    assert_eq!(error.to_string(), "data.key: expected base64 text, found other text");
}

#[test]
fn int_or_string_keeps_which_it_is() {
    assert_eq!(decode::<IntOrString>(json!(80)), IntOrString::Int(80));
    assert_eq!(decode::<IntOrString>(json!("80")), IntOrString::String("80".into()));
    assert_eq!(json!([IntOrString::from(80), IntOrString::from("25%")]), json!([80, "25%"]));
}
