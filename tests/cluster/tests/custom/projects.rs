//! The generator on other projects' definitions, which this repository does not hold.

use std::{fs, path::Path, process::Command};

use cluster_tests::{ControlPlane, PATIENCE, path_from_env};
use kubernetes::{Value, dynamic::DynamicClient, json, utils};

use crate::repository;

/// Passes each object of the first file through its model, into the second.
const MAIN: &str = r#"
use kubernetes::{Value, client::Resource, json, serde_json};

fn through<T: Resource>(object: &Value) -> Option<Value> {
    let is_it = object["apiVersion"] == T::API_VERSION && object["kind"] == T::KIND;
    is_it.then(|| json!(serde_json::from_str::<T>(&object.to_string()).unwrap()))
}

fn main() {
    let objects: Vec<Value> = serde_json::from_slice(&std::fs::read("sent.json").unwrap()).unwrap();
    let models: &[fn(&Value) -> Option<Value>] = &[MODELS];
    let back: Value = objects.iter().map(|object| models.iter().find_map(|model| model(object))).collect();
    std::fs::write("back.json", back.to_string()).unwrap();
}
"#;

#[test]
#[ignore = "needs PROJECTS: a folder of projects, each with the folders `crds` and `examples`"]
fn every_object_that_the_server_accepts_comes_back_unchanged() {
    let mut definitions = read("crds", &["apiextensions.k8s.io"]);
    definitions.retain(|object| object["kind"] == "CustomResourceDefinition");
    let groups: Vec<&str> = definitions.iter().map(|it| it["spec"]["group"].as_str().unwrap()).collect();
    let plane = ControlPlane::start();
    let client = plane.client();
    utils::apply_from_dict(&client, &definitions).wait(PATIENCE).call().unwrap();

    // Each as its file has it, and as the server returns it.
    let (dynamic, mut objects, mut refused) = (DynamicClient::new(&client), Vec::new(), 0);
    for mut object in read("examples", &groups).into_iter().chain(read("invalid", &groups)) {
        let (api_version, kind) = (object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap());
        if !groups.contains(&api_version.split('/').next().unwrap()) {
            continue;
        }
        let resources = dynamic.resource(api_version, kind);
        object["metadata"]["namespace"] = "default".into();
        match resources.and_then(|resources| resources.create(&object).dry_run("All").call()) {
            Ok(stored) => objects.extend([object, stored]),
            Err(_) => refused += 1,
        }
    }
    assert!(!objects.is_empty());

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects");
    write_package(&folder, &definitions);
    fs::write(folder.join("sent.json"), json!(objects).to_string()).unwrap();
    for arguments in ["clippy -- -D warnings", "doc --lib --no-deps", "test --doc", "run"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments.split(' ')).current_dir(&folder).env("RUSTDOCFLAGS", "-D warnings");
        assert!(cargo.status().unwrap().success(), "cargo {arguments}");
    }
    let back: Vec<Value> = serde_json::from_slice(&fs::read(folder.join("back.json")).unwrap()).unwrap();
    assert_eq!(back.len(), objects.len());
    objects.iter().zip(&back).for_each(|(sent, back)| assert_eq!(sent, back));
    println!(
        "{} definitions, {} objects unchanged, {refused} refused by the server",
        definitions.len(),
        back.len() / 2
    );
}

/// Reads the files that mention one of `groups`, in each project's folder `name`. Some others are no manifests.
fn read(name: &str, groups: &[&str]) -> Vec<Value> {
    let projects = fs::read_dir(path_from_env("PROJECTS")).unwrap();
    let folders = projects.filter_map(|project| fs::read_dir(project.unwrap().path().join(name)).ok());
    let files = folders.flatten().map(|file| file.unwrap().path()).filter(|file| {
        let text = fs::read_to_string(file).unwrap();
        groups.iter().any(|group| text.contains(&format!("{group}/v")))
    });
    files.flat_map(|file| utils::read_manifests(file).unwrap()).collect()
}

fn write_package(folder: &Path, definitions: &[Value]) {
    let mut models = String::new();
    for spec in definitions.iter().map(|definition| &definition["spec"]) {
        let kind = spec["names"]["kind"].as_str().unwrap();
        for version in spec["versions"].as_array().unwrap().iter().filter(|version| version["served"] == true)
        {
            let module = if version["storage"] == true {
                "".into()
            } else {
                format!("{}::", version["name"].as_str().unwrap())
            };
            models += &format!("through::<models::{module}{kind}>, ");
        }
    }
    let manifest = format!(
        "[package]\nname = \"models\"\nedition = \"2024\"\n[dependencies]\nkubernetes-blocking.path = {:?}\n[workspace]\n",
        repository("")
    );
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::copy(repository("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("src/lib.rs"), kubernetes_codegen::generate(definitions).unwrap()).unwrap();
    fs::write(folder.join("src/main.rs"), MAIN.replace("MODELS", &models)).unwrap();
}
