use std::{
    env, fs,
    io::Write,
    process::{Command, Stdio},
};

use kubernetes::{json, testing::FakeCluster, utils};

use crate::path;

/// Standard output, or else the exit code and standard error.
fn run(arguments: &[&dyn AsRef<std::ffi::OsStr>], input: &[u8]) -> Result<String, (i32, String)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kubernetes-codegen"));
    command.args(arguments).env("KUBECONFIG", path("absent"));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    match output.status.code().unwrap() {
        0 => Ok(text(output.stdout)),
        code => Err((code, text(output.stdout) + &text(output.stderr))),
    }
}

fn expected() -> String {
    fs::read_to_string(path("generated/gadgets.rs")).unwrap()
}

#[test]
fn the_samples_are_up_to_date() {
    for name in ["gadgets", "odd"] {
        let (input, output) =
            (path(&format!("definitions/{name}.yaml")), path(&format!("generated/{name}.rs")));
        assert_eq!(run(&[&input, &"--check", &"-o", &output], b""), Ok(String::new()));
    }
}

#[test]
fn a_file_a_folder_and_standard_input_give_the_same_module() {
    let text = fs::read_to_string(path("definitions/gadgets.yaml")).unwrap();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = tempfile::tempdir().unwrap();
    let [gadgets, notes] = &utils::read_manifests_from_str(&text).unwrap()[..] else { panic!() };
    fs::write(folder.path().join("a.json"), notes.to_string()).unwrap();
    fs::write(folder.path().join("b.yaml"), "{apiVersion: v1, kind: Namespace}").unwrap();
    fs::write(
        folder.path().join("c.yml"),
        json!({"apiVersion": "v1", "kind": "List", "items": [gadgets]}).to_string(),
    )
    .unwrap();

    assert_eq!(run(&[&path("definitions/gadgets.yaml")], b"").unwrap(), expected());
    assert_eq!(run(&[&folder.path()], b"").unwrap(), expected());
    assert_eq!(run(&[&"-"], &utf16).unwrap(), expected());
    assert_eq!(run(&[], text.as_bytes()).unwrap(), expected());
    assert_eq!(run(&[&"-", &folder.path()], text.as_bytes()).unwrap(), expected());
}

#[test]
fn definitions_come_from_the_cluster_by_name() {
    let fake = FakeCluster::start().unwrap();
    fake.add_manifests(path("definitions/gadgets.yaml")).unwrap();
    let kubeconfig = fake.kubeconfig().unwrap();
    let with = |name: &str| {
        run(&[&"--kubeconfig", &kubeconfig, &"--crd=gadgets.codegen.example.com", &"--crd", &name], b"")
    };
    assert_eq!(with("notes.codegen.example.com").unwrap(), expected());
    assert!(with("absent.example.com").unwrap_err().1.contains("\"absent.example.com\" not found"));
}

#[test]
fn check_compares_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (path("definitions/gadgets.yaml"), folder.path().join("crds.rs"));
    let check = || run(&[&input, &"--check", &"--output", &output], b"");
    assert!(check().unwrap_err().1.contains("cannot read"));

    assert_eq!(run(&[&input, &"-o", &output], b""), Ok(String::new()));
    assert_eq!(fs::read_to_string(&output).unwrap(), expected());
    fs::write(&output, expected().replace('\n', "\r\n")).unwrap();
    assert_eq!(check(), Ok(String::new()));

    fs::write(&output, "stale").unwrap();
    assert!(matches!(check(), Err((1, message)) if message.contains("crds.rs is out of date")));
    assert_eq!(fs::read_to_string(&output).unwrap(), "stale");
}

#[test]
fn a_file_without_a_definition_is_named_and_the_output_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("other.yaml"), folder.path().join("crds.rs"));
    fs::write(&output, "kept").unwrap();
    for text in
        ["", "# nothing\n---\n", "{apiVersion: v1, kind: Namespace}", "replicas: 3", "plain text", "a: ["]
    {
        fs::write(&input, text).unwrap();
        let (code, message) =
            run(&[&path("definitions/gadgets.yaml"), &input, &"-o", &output], b"").unwrap_err();
        assert!(
            code == 1 && message.contains("no CustomResourceDefinition") && message.contains("other.yaml"),
            "{message}"
        );
    }
    assert_eq!(fs::read_to_string(&output).unwrap(), "kept");
}

#[test]
fn a_build_script_writes_to_out_dir_and_names_its_input() {
    let input = path("definitions/gadgets.yaml");
    // A test cannot set its own environment, so it runs itself again as the script.
    if env::var_os("AS_BUILD_SCRIPT").is_some() {
        return kubernetes_codegen::build(input, "crds.rs").unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["a_build_script_writes", "--nocapture"])
        .env("AS_BUILD_SCRIPT", "1")
        .env("OUT_DIR", folder.path())
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.contains(&format!("cargo::rerun-if-changed={}\n", input.display())), "{printed}");
    assert_eq!(fs::read_to_string(folder.path().join("crds.rs")).unwrap(), expected());
}
