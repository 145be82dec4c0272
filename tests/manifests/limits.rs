use kubernetes::{
    Error, Result,
    utils::{read_manifests, read_manifests_from_str},
};

#[cfg(target_os = "linux")]
use test_support::subprocess;

use crate::{HEAD, spec};

#[track_caller]
fn assert_past_limit<T>(outcome: Result<T>, words: &str) {
    match outcome.map(drop) {
        Err(error @ Error::Limit(_)) => assert!(error.to_string().contains(words), "{error}"),
        other => panic!("expected a limit, not {other:?}"),
    }
}

fn nested(open: &str, close: &str, levels: usize) -> String {
    format!("{}1{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn nesting_stops_at_128() {
    let json =
        |levels| format!(r#"{{"apiVersion": "v1", "kind": "A", "spec": {}}}"#, nested("[", "]", levels));
    // The object itself is the first level.
    spec(&nested("[", "]", 127)).unwrap();
    read_manifests_from_str(&json(127)).unwrap();
    assert_past_limit(spec(&nested("[", "]", 128)), "128");
    assert_past_limit(read_manifests_from_str(&json(128)), "128");
}

#[test]
fn brackets_in_text_are_not_nesting() {
    let text = "[{ - ".repeat(2000);
    assert_eq!(spec(&format!("'{text}'")).unwrap(), text);
}

#[test]
fn aliases_may_be_used_freely_below_the_limit() {
    let yaml = format!("[&a {}, {}]", "x".repeat(1000), "*a, ".repeat(5000));
    assert_eq!(spec(&yaml).unwrap()[5000], "x".repeat(1000));
}

/// Runs again in a process that may not use more than 512 MiB, which any of these would need if it were built.
#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_in_little_memory() {
    if !subprocess::is_child() {
        return drop(subprocess::passes(&mut subprocess::this_test_capped(512)));
    }
    for (open, close) in [("[", "]"), ("{a: ", "}"), ("[']',", "]"), (" [ #]\n", "]"), ("- ", ""), ("? ", "")]
    {
        assert_past_limit(spec(&format!("\n {}", nested(open, close, 5_000_000))), "128");
    }
    assert_past_limit(read_manifests_from_str(&nested(r#"{"a":"#, "}", 5_000_000)), "128");

    let repeated = |value: &str, times| format!("[&a {value}, {}]", "*a,".repeat(times));
    assert_past_limit(spec(&repeated(&"x".repeat(100_000), 20_000)), "64 MiB");
    assert_past_limit(spec(&repeated(&format!("[{}]", "{a: b},".repeat(1000)), 1000)), "64 MiB");
    let laughs = (1..30).map(|level| format!("\n- &{level} [{}]", format!("*{},", level - 1).repeat(9)));
    assert_past_limit(spec(&format!("\n- &0 ha{}", laughs.collect::<String>())), "limit");
    assert_past_limit(spec("&a [*a]"), "limit");
    // The limit is on the file, not on each document.
    let document = format!("{HEAD}spec: {}\n---\n", repeated(&"x".repeat(10_000), 1000));
    assert_past_limit(read_manifests_from_str(&document.repeat(100)), "64 MiB");

    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(4 << 30).unwrap();
    assert_past_limit(read_manifests(&huge), "64 MiB");
}

#[cfg(target_os = "linux")]
#[test]
fn values_are_read_in_a_gibibyte_or_refused() {
    if !subprocess::is_child() {
        return drop(subprocess::passes(&mut subprocess::this_test_capped(1024)));
    }
    // Through an alias of a few items, which is quick to parse.
    let filler = format!("# {}\n", "-".repeat(20 << 20));
    let aliased = format!("[&a [{}], {}]\n{filler}", "{a: 1},".repeat(100), "*a,".repeat(20_000));
    assert_past_limit(spec(&aliased), "memory");
    let json = |kind: &str, items: String| {
        format!(r#"{{"apiVersion": "v1", "kind": "{kind}", "items": [{items}{{}}]}}"#)
    };
    assert_past_limit(read_manifests_from_str(&json("AList", r#"{"a":1},"#.repeat(2_000_000))), "memory");
    // Each item gets a copy of the list's kind.
    assert_past_limit(read_manifests_from_str(&json(&"A".repeat(1 << 20), "{},".repeat(2000))), "memory");

    // The limit is on the folder, not on each file.
    let folder = tempfile::tempdir().unwrap();
    let text = json(&"A".repeat(1 << 20), "{},".repeat(450));
    ["a.json", "b.json"].iter().for_each(|name| std::fs::write(folder.path().join(name), &text).unwrap());
    assert_eq!(read_manifests(folder.path().join("a.json")).unwrap().len(), 451);
    assert_past_limit(read_manifests(&folder), "b.json");
}
