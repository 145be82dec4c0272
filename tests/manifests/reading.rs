use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use kubernetes::{
    Error, Value, json,
    utils::{read_manifests, read_manifests_from_str},
};
use test_support::awkward;

use crate::{HEAD, names, spec};

#[test]
fn reads_every_case_as_kubectl_did() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../cases/manifests.json")).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    for case in cases {
        let encoded = || BASE64_STANDARD.decode(case["base64"].as_str().unwrap()).unwrap();
        fs::write(&file, case["text"].as_str().map_or_else(encoded, Vec::from)).unwrap();
        let outcome = read_manifests(&file).map_or(json!("error"), Value::from);
        assert_eq!(outcome, case["expect"], "{}", case["id"]);
    }
}

#[test]
fn quotes_are_told_from_their_absence() {
    let value = spec(
        r#"[on,"on",'on',"\x6fn","o\
    n", 'it''s', "", &a on, *a, &b "on", *b]"#,
    );
    assert_eq!(value.unwrap(), json!([true, "on", "on", "on", "on", "it's", "", true, true, "on", "on"]));
    assert_eq!(spec("|-\n  on").unwrap(), "on");
    assert_eq!(spec("{'<<': {a: 1}, b: <<}").unwrap(), json!({"<<": {"a": 1}, "b": "<<"}));
}

#[test]
fn tags_decide_the_type() {
    let value =
        spec("[!!str on, !!str &a 010, *a, !!bool 'yes', !!int '0644', !!null '', !x 1.50, !x [on, !y ~]]");
    assert_eq!(value.unwrap(), json!(["on", "010", "010", true, 420, null, "1.50", [true, "~"]]));
    assert_eq!(spec("!!binary |\n  aGVs\n  bG8=").unwrap(), "hello");
}

#[test]
fn a_long_hexadecimal_id_stays_text() {
    let value = spec("[0xdeadbeefdeadbeef01, 0x7fffffffffffffff, 36893488147419103232]");
    assert_eq!(value.unwrap(), json!(["0xdeadbeefdeadbeef01", i64::MAX, 2_f64.powi(65)]));
}

#[test]
fn an_alias_takes_the_latest_definition_of_its_anchor() {
    let yaml = "\n- [&a 1, *a, &a !!str 2, &b 3, *a, *b]\n# &a\n- 'x &a *a'\n- |\n  k: &a v\n- *a";
    assert_eq!(spec(yaml).unwrap(), json!([[1, 1, "2", 3, "2", 3], "x &a *a", "k: &a v\n", "2"]));
}

#[test]
fn merges_chain_and_the_first_of_a_list_wins() {
    let value = spec("[&a {p: 1, q: 1}, &b {<<: *a, q: 2}, {<<: [*b, {q: 3, r: 3}]}]").unwrap();
    assert_eq!(value[2], json!({"p": 1, "q": 2, "r": 3}));
}

#[test]
fn json_numbers_are_sent_as_kubectl_sends_them() {
    let objects =
        read_manifests_from_str(r#"{"apiVersion": "v1", "kind": "A", "v": [2.0, 1e3, 0.5]}"#).unwrap();
    assert_eq!(objects[0]["v"], json!([2, 1000, 0.5]));
}

#[test]
fn lists_give_their_items() {
    let text = "apiVersion: v1\nkind: List\nitems:\n\
        - {apiVersion: v1, kind: PodList, items: [{metadata: {name: a}}]}\n\
        - {apiVersion: v1, kind: List, items: null}\n\
        - {apiVersion: v1, kind: Secret, metadata: {name: b}}\n";
    let objects = read_manifests_from_str(text).unwrap();
    assert_eq!(names(&objects), ["a", "b"]);
    assert_eq!(objects[0]["kind"], "Pod");
}

#[test]
fn a_file_without_objects_is_empty() {
    for text in ["", "\n", "# nothing", "---", "---\n...\n", "null\n---\n~", "\u{feff}"] {
        assert_eq!(read_manifests_from_str(text).unwrap(), [Value::Null; 0], "{text:?}");
    }
}

#[test]
fn documents_are_found_however_they_are_separated() {
    for separator in ["---\n", "--- \t\n", "---# next\n", "...\n---\n", "---\n\u{feff}", "\u{feff}---\n"] {
        for line_break in ["\n", "\r\n", "\r"] {
            let text = format!("%YAML 1.1\n---\n{HEAD}{separator}{HEAD}").replace('\n', line_break);
            assert_eq!(names(&read_manifests_from_str(&text).unwrap()), ["a", "a"], "{text:?}");
        }
    }
}

#[test]
fn damaged_text_is_read_or_refused_with_its_place() {
    let mut rng = fastrand::Rng::with_seed(1);
    let samples = [
        format!("{HEAD}a: &a [1, 'b', {{c: !!str d}}]\nb: &a |\n  text\nc: {{<<: {{e: *a}}}}\n---\n{HEAD}"),
        r#"{"apiVersion": "v1", "kind": "List", "items": [{"kind": "A", "apiVersion": "v1"}]} {"kind": 1}"#
            .to_owned(),
    ];
    for _ in 0..3000 {
        let mut text: Vec<char> = rng.choice(&samples).unwrap().chars().collect();
        for _ in 0..rng.u8(1..4) {
            let start = rng.usize(..text.len());
            text.splice(start..text.len().min(start + rng.usize(..4)), awkward::string(&mut rng).chars());
        }
        let text = String::from_iter(text);
        if let Err(error) = read_manifests_from_str(&text) {
            assert!(matches!(error, Error::Input(_) | Error::Limit(_)), "{text:?}: {error}");
            assert!(error.to_string().starts_with("document "), "{text:?}: {error}");
        }
    }
}

#[test]
fn an_escaped_single_quote_is_one_only_in_double_quotes() {
    let value = spec("\n- \"x\\'y\\\\'\"\n- 'x\\''y\\'\n- x\\'y\n- |\n  \\' # \\'");
    assert_eq!(value.unwrap(), json!(["x'y\\'", "x\\'y\\", "x\\'y", "\\' # \\'\n"]));
}

#[test]
fn an_exclamation_mark_before_a_comma_is_text_unless_it_starts_a_tag() {
    let value = spec(r#"['hi!', '!a', a !b, "!<c>,", {'d!':e, f: !!str 1}, !<tag:yaml.org,2002:str> 2]"#);
    assert_eq!(value.unwrap(), json!(["hi!", "!a", "a !b", "!<c>,", {"d!": "e", "f": "1"}, "2"]));
    for yaml in ["[!a, b]", "[!, b]", "[!!str, b]", "[!<a,b>, c]", "{\"a\":!b', c}"] {
        assert!(spec(yaml).unwrap_err().to_string().contains("a tag needs a space"), "{yaml}");
    }
}

#[test]
fn no_mix_of_syntax_makes_the_parser_panic() {
    let pieces: Vec<_> =
        r#"! !! !< > , [ ] { } ' " \ % %e9 &a *a : ? - | a # ... \u \U \x d800"#.split(' ').collect();
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        let piece = |_| {
            if rng.u8(..5) == 0 {
                ["\n", " ", "\t"][rng.usize(..3)]
            } else {
                pieces[rng.usize(..pieces.len())]
            }
        };
        let text: String = (0..8).map(piece).collect();
        for text in [format!("[{text}"), text] {
            let is_read = read_manifests_from_str(&text).is_ok_and(|objects| !objects.is_empty());
            assert!(!is_read, "{text:?}");
        }
    }
}
