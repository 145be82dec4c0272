use std::io::{self, Write};

use kubernetes::{
    Result,
    clap::{self, CommandFactory, Parser},
    cli::*,
    client::*,
    json,
    testing::FakeCluster,
};

use crate::assert_says;

#[derive(clap::Parser)]
struct Get {
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    flags: ConfigFlags,
    #[command(flatten)]
    output: PrintFlags,
}

/// A fake with so many ConfigMaps.
struct Site {
    fake: FakeCluster,
}

impl Site {
    fn new(count: usize) -> Self {
        let site = Self { fake: FakeCluster::start().unwrap() };
        let v1 = CoreV1Api::new(&site.fake.client());
        for index in 0..count {
            let object = json!({"metadata": {"name": format!("c{index}")}, "data": {"a": "b"}});
            v1.create_namespaced_config_map("default", object).call().unwrap();
        }
        site
    }

    fn parse(&self, line: &str) -> Get {
        let connection = ["get", "--kubeconfig", self.fake.kubeconfig().unwrap().to_str().unwrap()];
        Get::parse_from(connection.into_iter().chain(line.split(' ')))
    }

    fn get(&self, line: &str, out: impl Write) -> Result<usize> {
        let get = self.parse(line);
        get.output.printer(out)?.get(&get.resources.select(&get.flags)?)
    }
}

/// Fails at the first write.
struct Broken(io::ErrorKind);

impl Write for Broken {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(self.0.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn the_flags_fit_together_and_tell_a_named_namespace() {
    Get::command().debug_assert();
    let help = Get::command().render_help().to_string();
    let (own, connection) = help.split_once("Connection:").unwrap();
    assert!(own.contains("--output") && connection.contains("--request-timeout"), "{help}");
    let site = Site::new(0);
    for (line, named, used) in [("cm", None, "default"), ("cm -n shop", Some("shop"), "shop")] {
        let flags = site.parse(line).flags;
        assert_eq!((flags.named_namespace(), flags.client().unwrap().default_namespace()), (named, used));
    }
    assert!(!format!("{:?}", site.parse("cm --token hunter2").flags).contains("hunter2"));
}

#[test]
fn a_long_list_is_written_before_its_last_page_is_fetched_and_a_closed_pipe_is_no_error() {
    let site = Site::new(501);
    for format in ["json", "yaml"] {
        site.fake.clear_actions();
        site.get(&format!("cm -o {format}"), Broken(io::ErrorKind::BrokenPipe)).unwrap();
        assert_eq!(site.fake.actions().len(), 1);
    }
    for format in ["wide", "name", "jsonpath={.kind}", "custom-columns=A:.kind"] {
        site.get(&format!("cm c1 -o {format}"), Broken(io::ErrorKind::BrokenPipe)).unwrap();
        site.get(&format!("cm c1 -o {format}"), Broken(io::ErrorKind::StorageFull)).unwrap_err();
    }
    assert_eq!(site.get("cm", io::sink()).unwrap(), 501);
}

#[test]
fn every_missing_name_is_told_and_the_rest_is_printed() {
    let (site, mut text) = (Site::new(1), Vec::new());
    assert_says(site.get("cm x c0 y -o name", &mut text), r#""x" not found"#);
    assert_eq!(text, b"configmap/c0\n");
    assert_says(site.get("cm x c0 y", io::sink()), r#""y" not found"#);
}

#[test]
fn a_file_s_object_without_a_name_is_told_by_its_place() {
    let (site, file) = (Site::new(0), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "{apiVersion: v1, kind: Pod, metadata: {generateName: a-}}").unwrap();
    assert_says(
        site.get(&format!("-f {}", file.path().display()), io::sink()),
        "line 1: the Pod has no name",
    );
}

#[test]
fn selected_objects_can_be_changed_through_their_handles() {
    let site = Site::new(2);
    let get = site.parse("cm -A");
    let selection = get.resources.select(&get.flags).unwrap();
    for (object, handle) in selection.objects_with_handles().map(Result::unwrap) {
        handle.delete(object["metadata"]["name"].as_str().unwrap()).call().unwrap();
    }
    assert_eq!(selection.objects().count(), 0);
}

#[test]
fn wide_characters_are_aligned_and_control_characters_escaped() {
    let mut text = Vec::new();
    let mut table = TableWriter::new(&mut text);
    for cell in ["日本語版", "e\u{301}", "a\tb", "\u{9b}2J", "\x07\x7f", "one\rtwo"] {
        table.row([cell, "|"]).unwrap();
    }
    drop(table);
    let expected = [
        "日本語版   |",
        "e\u{301}          |",
        "a^Ib       |",
        "\\u{9b}2J   |",
        "^G^?       |",
        "one...     |",
    ];
    assert_eq!(String::from_utf8(text).unwrap().lines().collect::<Vec<_>>(), expected);
}

#[test]
fn models_at_hand_are_printed_with_their_kind() {
    let printed = |line: &str| {
        let mut text = Vec::new();
        let mut printer = Get::parse_from(line.split(' ')).output.printer(&mut text).unwrap();
        for name in ["a", "b"] {
            printer.print(&V1Job::new().with_metadata(V1ObjectMeta::new().with_name(name))).unwrap();
        }
        drop(printer);
        String::from_utf8(text).unwrap()
    };
    assert_eq!(printed("get -o name"), "job.batch/a\njob.batch/b\n");
    assert_eq!(
        printed("get --show-labels"),
        "NAME   CREATED AT   LABELS\na                   <none>\nb                   <none>\n"
    );
    assert!(
        printed("get -o yaml")
            .ends_with("name: a\n---\napiVersion: batch/v1\nkind: Job\nmetadata:\n  name: b\n")
    );
}

#[test]
fn a_list_at_hand_is_printed_as_get_prints_it() {
    let fake = FakeCluster::builder().admission(true).start().unwrap();
    let v1 = CoreV1Api::new(&fake.client());
    for (name, rank) in [("a", "2"), ("b", "1")] {
        v1.create_namespaced_config_map(
            "default",
            json!({"metadata": {"name": name}, "data": {"rank": rank}}),
        )
        .call()
        .unwrap();
    }
    let list = v1.list_namespaced_config_map("default").call().unwrap();
    let kubeconfig = fake.kubeconfig().unwrap().to_str().unwrap();
    for format in
        ["name", "json", "yaml", "jsonpath={.items[*].metadata.name}", "custom-columns=NAME:.metadata.name"]
    {
        let get =
            Get::parse_from(["get", "cm", "--kubeconfig", kubeconfig, "--sort-by=.data.rank", "-o", format]);
        let (mut fetched, mut at_hand) = (Vec::new(), Vec::new());
        get.output.printer(&mut fetched).unwrap().get(&get.resources.select(&get.flags).unwrap()).unwrap();
        get.output.printer(&mut at_hand).unwrap().print_all(&list).unwrap();
        assert_eq!(String::from_utf8(at_hand), String::from_utf8(fetched));
    }
}
