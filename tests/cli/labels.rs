use std::collections::BTreeMap;

use fastrand::Rng;
use kubernetes::{client::*, labels::Selector};
use test_support::awkward::{self, pick};

use crate::assert_says;

#[test]
fn an_absent_selector_never_selects_everything() {
    let labels = BTreeMap::from([("nothing".into(), String::new())]);
    for selector in [Selector::from_field(None), Selector::from_labels(&BTreeMap::new())].map(Result::unwrap)
    {
        let as_field = Selector::try_from(&selector.to_label_selector().unwrap()).unwrap();
        for selector in [selector.to_string().parse().unwrap(), as_field, selector] {
            assert!(!selector.matches(&labels) && !selector.matches(&BTreeMap::new()));
        }
    }
    assert_says(Selector::try_from(V1Deployment::new().spec().selector()), "absent or empty");
    assert!(Selector::from_field(Some(&V1LabelSelector::new())).unwrap().matches(&labels));
}

#[test]
fn a_value_cannot_add_terms() {
    let selector = V1LabelSelector::new().with_match_labels([("app", "web,tier")]);
    assert_says(Selector::try_from(&selector), r#""web,tier" cannot be a label's value"#);
    let expression = V1LabelSelectorRequirement::new().with_key("app").with_operator("In");
    assert_says(Selector::try_from(&V1LabelSelector::new().with_match_expressions([expression])), "0 values");
}

#[test]
fn text_and_fields_select_alike() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let terms = (0..rng.u8(1..4)).map(|_| pick(&mut rng, "a !a a=1 a==2 a= b!=1 a_in(1,2) b_notin(2,)"));
        let selector: Selector = terms.collect::<Vec<_>>().join(",").replace('_', " ").parse().unwrap();
        assert_eq!(selector.to_string().parse::<Selector>().unwrap(), selector);
        let from_field = Selector::try_from(&selector.to_label_selector().unwrap()).unwrap();
        let labels =
            (0..2).map(|_| (pick(&mut rng, "a b c").into(), rng.choice(["", "1", "2"]).unwrap().into()));
        let labels = labels.collect();
        assert_eq!(from_field.matches(&labels), selector.matches(&labels), "{selector} on {labels:?}");
    }
    assert_says("size>3".parse::<Selector>().unwrap().to_label_selector(), "only be written as text");
}

#[test]
fn random_text_is_refused_or_survives_a_round_trip() {
    let mut rng = Rng::with_seed(2);
    for selector in (0..5000).filter_map(|_| awkward::string(&mut rng).parse::<Selector>().ok()) {
        assert_eq!(selector.to_string().parse::<Selector>().unwrap(), selector);
    }
}
