use kubernetes::utils::read_manifests_from_str;

use crate::{HEAD, spec};

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let message = read_manifests_from_str(text).unwrap_err().to_string();
    assert!(message.starts_with(expected), "{message}");
}

#[test]
fn an_error_gives_the_document_and_the_line_of_the_file() {
    for (fault, expected) in [
        ("a: b: c", "line 12: mapping values are not allowed"),
        ("a:\n\tb: c", "line 13: found character that cannot start any token; indent with spaces"),
        (
            "a: 'open\nb: c",
            "line 14: found unexpected end of stream (while scanning a quoted scalar from line 12)",
        ),
        ("a:\n  b: *nothing", "line 13: an alias names no earlier anchor"),
        ("a: &a 1\nb: *a\nc: d: e", "line 14: mapping values are not allowed"),
        ("a: 1\nb: \x1b", "line 13: control characters are not allowed"),
        ("a:\n  - .nan", "line 13: JSON has no infinity or NaN"),
        ("a: {{ .Values.a }}", "line 12: a key is a list or a mapping; is this a template"),
        ("a:\n  <<: 1", "line 13: `<<` takes a mapping"),
        ("a: !!int x", "line 12: a value does not fit its tag"),
        ("...\nkind: Lost", "line 9: more text follows the end of this document"),
        ("kind: ''", "line 9: the object has no `kind`"),
        ("metadata: {namespace: 2024}", "line 9: `metadata.namespace` must be a string; put it in quotes"),
        ("metadata: {labels: {a: on}}", "line 9: `a` in `metadata.labels` must be a string"),
        ("items: [{}, {kind: A}]", "line 9, item 2: the object has no `apiVersion`"),
        ("items: 3", "line 9: `items` must be a list"),
    ] {
        let text = format!("---\n{HEAD}---\n---\n# second\n\n{HEAD}{fault}\n");
        assert_refused(&text, &format!("document 2, {expected}"));
    }
}

#[test]
fn an_error_names_the_slips_of_pasted_text() {
    for (text, cause) in [
        (format!("```yaml\n{HEAD}```\n"), "Markdown fence"),
        (format!("// The widget\n{HEAD}"), "`//` does not start a comment"),
        ("// The widget\n{\n  \"kind\": \"A\"\n}".to_owned(), "`//` does not start a comment"),
        (format!("{HEAD}{{{{- if .Values.a }}}}\nb: c"), "template"),
        (HEAD.replacen(' ', "\u{a0}", 1), "no-break spaces"),
        (format!("{HEAD}spec:\n\u{a0}\u{a0}size: 1"), "no-break spaces"),
    ] {
        let message = read_manifests_from_str(&text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}

#[test]
fn json_errors_have_a_place_too() {
    let first = r#"{"apiVersion": "v1", "kind": "A"}"#;
    assert_refused(
        &format!("{first}\n\n{{\n\"kind\" \"B\"}}"),
        "document 2, line 4: invalid JSON: expected `:`",
    );
    assert_refused(&format!("{first}\n{first}\n\n{{}}"), "document 3, line 4: the object has no `kind`");
    assert_refused(&format!("[{first}]"), "document 1, line 1: expected an object, not a list");
}

#[test]
fn no_error_quotes_the_file() {
    for yaml in [
        "{hunter2: !!int hunter2}",
        "{hunter2: !<tag:yaml.org,2002:int> hunter2}",
        "[&a 1, *a, {hunter2: !!int hunter2}]",
        "{hunter2: !!str [hunter2]}",
        "{hunter2: !!binary hunter2}",
        "{hunter2: .inf}",
        "*hunter2",
        "!hunter2!x y",
        "\"hunter2\\q\"",
        "hunter2: hunter2",
    ] {
        let message = spec(yaml).unwrap_err().to_string();
        assert!(message.starts_with("document 1, line 4: ") && !message.contains("hunter2"), "{message}");
    }
}
