use kubernetes::{
    Error, Result,
    utils::{read_manifests, read_manifests_from_str},
};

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

/// Runs again in a process that may not map more than 512 MiB, which any of these would need if it were built.
#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_in_little_memory() {
    use std::{env, process::Command};

    if env::var_os("MEMORY_IS_CAPPED").is_none() {
        let output = Command::new("sh")
            .args(["-c", r#"ulimit -v 524288 && exec "$0" refused_in_little_memory"#])
            .arg(env::current_exe().unwrap())
            .env("MEMORY_IS_CAPPED", "1")
            .output()
            .unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    }
    for (open, close) in [("[", "]"), ("{a: ", "}"), ("[']',", "]"), ("- ", ""), ("? ", "")] {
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
