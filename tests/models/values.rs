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
fn text_that_is_base64_already_is_encoded_once() {
    let spec =
        V1CertificateSigningRequestSpec::new().with_request(ByteString::from_base64("/wAB\nAg==\n").unwrap());
    assert_eq!(json!(spec), json!({"request": "/wABAg=="}));
    assert_eq!(spec.request().unwrap().to_base64(), "/wABAg==");
    for text in ["hunter2!", "aHVudGVyMg", "_wABAg==", "é"] {
        let error = ByteString::from_base64(text).unwrap_err();
        assert_eq!(error.to_string(), "the text is not standard base64 with its padding");
    }
}

#[test]
fn bytes_are_text_only_if_they_are_utf_8() {
    assert_eq!(ByteString::from("café").to_str().unwrap(), "café");
    let message = ByteString::from(b"hunter2\xff").to_str().unwrap_err().to_string();
    assert!(message.starts_with("the bytes are not text") && !message.contains("hunter2"), "{message}");
}

#[test]
fn int_or_string_keeps_which_it_is() {
    assert_eq!(decode::<IntOrString>(json!(80)), IntOrString::Int(80));
    assert_eq!(decode::<IntOrString>(json!("80")), IntOrString::String("80".into()));
    assert_eq!(json!([IntOrString::from(80), IntOrString::from("25%")]), json!([80, "25%"]));
}
