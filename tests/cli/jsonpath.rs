use fastrand::Rng;
use kubernetes::{client::*, json, jsonpath::JsonPath};
use test_support::awkward;

use crate::assert_says;

#[test]
fn a_model_is_read_by_its_wire_names() {
    let node = V1Node::new().with_metadata(V1ObjectMeta::new().with_labels([("kubernetes.io/os", "linux")]));
    let template: JsonPath = r"{.apiVersion} {.metadata.labels.kubernetes\.io/os}".parse().unwrap();
    assert_eq!(template.render(&node).unwrap(), "v1 linux");
}

#[test]
fn an_error_has_the_position_in_characters() {
    for (template, position) in [
        ("{.a", "4: expected `}`"),
        ("日本{.a[x]}", "7: expected `]`"),
        ("{.a[?(@.b=1)]}", "10: expected one of"),
        ("{.a}{end}", "6: there is no range"),
        (r#"{.a}{"open}"#, "6: this quote"),
        (r#"{"\q"}"#, "3: this escape"),
        ("{name}", "2: expected a path"),
        ("{[99999999999999999999]}", "3: expected an index"),
    ] {
        assert_says(template.parse::<JsonPath>(), &format!("at position {position}"));
    }
}

#[test]
fn depth_and_growth_have_limits() {
    for opening in ["{range .a}", "{[?("] {
        let template = [opening, &opening.replace("{[", "[").repeat(10_000)].concat();
        assert_says(template.parse::<JsonPath>(), "32 levels");
    }
    let repeating: JsonPath = format!("{{[*{}]}}", ",*".repeat(100)).parse().unwrap();
    assert_says(repeating.find(&json!(vec![0; 200_000])), "more than");
}

#[test]
fn any_field_can_be_reached_by_escaping_its_name() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let (name, value) =
            (format!("k{}", awkward::string(&mut rng).replace('\\', "")), awkward::value(&mut rng, 2));
        let escaped: String = name.chars().flat_map(|c| ['\\', c]).collect();
        let template: JsonPath = format!("{{.{escaped}}}").parse().unwrap();
        assert_eq!(template.find(&json!({name: value})).unwrap(), [&value]);
    }
}

#[test]
fn random_templates_are_run_or_refused() {
    let pieces = r#"{ { } } . . .. a a * [ ] [0] [*] [-9223372036854775808] : , ? ( ) [?(@ )] == < @ $ " ' \ \u é 1 - range end"#;
    let (mut rng, object) = (Rng::with_seed(2), json!({"a": [{"a": 1}, [null], "é"]}));
    let rendered = (0..20_000).filter(|_| {
        let inner: String = (0..rng.u8(..8)).map(|_| awkward::pick(&mut rng, pieces)).collect();
        format!("{{{inner}}}").parse::<JsonPath>().and_then(|template| template.render(&object)).is_ok()
    });
    assert!((2000..18_000).contains(&rendered.count()));
}
