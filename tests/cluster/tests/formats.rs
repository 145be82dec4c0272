//! YAML and JSONPath are read and written as kubectl does it, and quantities are read as the server reads them.

use cluster_tests::{client, cluster, unique_name};
use fastrand::Rng;
use kubernetes::{
    Value,
    cli::PrintFlags,
    client::{Quantity, ResourceV1Api},
    json,
    jsonpath::JsonPath,
    utils::{format_quantity, parse_quantity, read_manifests_from_str, to_yaml},
};
use test_support::awkward;

const HEAD: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n";

/// The `spec` of each object, as kubectl reads it.
fn kubectl_specs(text: &str) -> Result<Vec<Value>, String> {
    let json =
        cluster().try_kubectl(&["label", "--local", "-f", "-", "a=b", "-o", "json"], text.as_bytes())?;
    let objects = serde_json::Deserializer::from_str(&json).into_iter::<Value>();
    Ok(objects.map(|object| object.unwrap()["spec"].take()).collect())
}

fn our_specs(text: &str) -> kubernetes::Result<Vec<Value>> {
    Ok(read_manifests_from_str(text)?.iter_mut().map(|object| object["spec"].take()).collect())
}

fn document(spec: &str) -> String {
    format!("{HEAD}spec:\n  {spec}\n---\n")
}

/// All must be readable. One run of kubectl takes them together.
#[track_caller]
fn assert_read_alike(specs: &[String]) {
    let text: String = specs.iter().map(|spec| document(spec)).collect();
    let (ours, theirs) = (our_specs(&text).unwrap(), kubectl_specs(&text).unwrap());
    assert_eq!((ours.len(), theirs.len()), (specs.len(), specs.len()));
    let differing: Vec<_> =
        specs.iter().zip(ours.iter().zip(&theirs)).filter(|(_, (ours, theirs))| ours != theirs).collect();
    assert!(differing.is_empty(), "{} differ: {:?}", differing.len(), &differing[..differing.len().min(20)]);
}

/// Compares all that we can read, and a sample of what we refuse, as each refusal takes a run of kubectl.
#[track_caller]
fn assert_judged_alike(specs: impl Iterator<Item = String>) {
    let (readable, refused): (Vec<_>, Vec<_>) = specs.partition(|spec| our_specs(&document(spec)).is_ok());
    assert!(readable.len() > 500);
    assert_read_alike(&readable);
    let accepted: Vec<_> =
        refused.iter().take(40).filter(|spec| kubectl_specs(&document(spec)).is_ok()).collect();
    assert!(accepted.is_empty(), "only kubectl reads {accepted:?}");
}

#[test]
fn random_scalars_are_read_as_kubectl_reads_them() {
    let mut rng = Rng::with_seed(1);
    let scalars = (0..4000).map(|_| awkward::scalar(&mut rng));
    assert_read_alike(
        &scalars.map(|text| format!("[{text}, '{text}', !!str {text}, !x {text}]")).collect::<Vec<_>>(),
    );
}

#[test]
fn random_keys_are_read_as_kubectl_reads_them() {
    let mut rng = Rng::with_seed(2);
    // kubectl has no way to write a key between 2^63 and 2^64.
    let keys = (0..3000).map(|_| awkward::scalar(&mut rng)).filter(|key| key.len() < 16);
    assert_judged_alike(keys.map(|key| format!("{key}: 1")));
}

#[test]
fn awkward_strings_are_read_as_kubectl_reads_them() {
    let mut rng = Rng::with_seed(3);
    assert_judged_alike((0..6000).map(|_| {
        let text = awkward::string(&mut rng)
            .replace(['\r', '\u{85}', '\u{2028}', '\u{2029}'], "\n")
            .replace('\n', "\n    ");
        let (open, close) = rng
            .choice([("", ""), ("'", "'"), ("\"", "\""), ("[", "]"), ("|\n    ", ""), (">-\n    ", "")])
            .unwrap();
        // In brackets, kubectl refuses a `?` in a word and takes a comma for part of a tag. We follow the standard.
        let text = if open == "[" { text.replace(['?', '!'], "") } else { text };
        format!("a: {open}{text}{close}")
    }));
}

#[test]
fn anchors_merges_and_tags_are_read_as_kubectl_reads_them() {
    let specs = [
        "[&a 1, *a, &a 2, &b 3, *a, *b]",
        "[&a {p: 1, q: 1}, &b {<<: *a, q: 2}, {r: 0, <<: [*b, {q: 3, r: 3}]}, {'<<': *a}]",
        "[!!bool 'yes', !!int '0644', !!float 010, !!null '', !!set {p, q}, ! 12, !x [on]]",
        "[kubectl, apply, -f, -]",
        "!!binary |\n    aGVs\n    bG8=",
    ];
    assert_read_alike(&specs.map(String::from));
}

#[test]
fn every_escape_is_read_as_kubectl_reads_it() {
    let escapes = ('\t'..='~').filter(|letter| !letter.is_control() || *letter == '\t');
    let (readable, refused): (Vec<_>, Vec<_>) = escapes
        .map(|letter| format!("\"a\\{letter}00000041\""))
        .partition(|spec| our_specs(&document(spec)).is_ok());
    // kubectl refuses the escape of a slash, which JSON and the standard have.
    let readable: Vec<_> = readable.into_iter().filter(|spec| !spec.contains('/')).collect();
    assert_read_alike(&readable);
    let accepted: Vec<_> = refused.iter().filter(|spec| kubectl_specs(&document(spec)).is_ok()).collect();
    assert!(accepted.is_empty(), "only kubectl reads {accepted:?}");
}

#[test]
fn kubectl_reads_back_what_we_write() {
    let mut rng = Rng::with_seed(4);
    let mut specs: Vec<Value> = (0..3000).map(|_| awkward::value(&mut rng, 3)).collect();
    specs.push(json!({"k".repeat(2000): "two words ".repeat(300)}));
    let object = |spec| json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
    let documents: Vec<_> = specs.iter().map(|spec| to_yaml(&object(spec)).unwrap()).collect();
    let read = kubectl_specs(&documents.join("---\n")).unwrap();
    assert_eq!(read.len(), specs.len());
    for ((read, spec), yaml) in read.iter().zip(&specs).zip(&documents) {
        assert_eq!(read, spec, "{yaml}");
    }
}

#[test]
fn printed_yaml_and_json_equal_kubectl_s_byte_for_byte() {
    let mut rng = Rng::with_seed(6);
    let values = (0..3000).map(|_| awkward::value(&mut rng, 3));
    // kubectl writes these in a way that it cannot read back, and we do not.
    let is_safe = |spec: &Value| {
        !["\u{2028}", "\u{2029}", "\u{85}", "\u{feff}", "\"<<\":", "\"\u{a0}"]
            .iter()
            .any(|it| spec.to_string().contains(it))
    };
    let values =
        values.filter(is_safe).filter(|spec| !spec.to_string().contains(['\x7f', '\u{9f}', '\u{fffe}']));
    let object = |spec| json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a", "labels": {"a": "b"}}, "spec": spec});
    let objects: Vec<_> = values.map(object).collect();
    assert!(objects.len() > 1000);
    let input: String = objects.iter().map(Value::to_string).collect();
    for format in ["yaml", "json"] {
        let theirs = cluster()
            .try_kubectl(&["label", "--local", "-f", "-", "a=b", "-o", format], input.as_bytes())
            .unwrap();
        let (mut flags, mut ours) = (PrintFlags::default(), Vec::new());
        flags.output = Some(format.into());
        let mut printer = flags.printer(&mut ours).unwrap();
        objects.iter().for_each(|object| printer.print(object).unwrap());
        drop(printer);
        // `kubectl label` leaves out the line between documents.
        let ours = String::from_utf8(ours).unwrap().replace("\n---\napiVersion", "\napiVersion");
        let documents = |text: &str| text.split("apiVersion").map(String::from).collect::<Vec<_>>();
        let differing: Vec<_> =
            documents(&ours).into_iter().zip(documents(&theirs)).filter(|(a, b)| a != b).collect();
        assert!(ours == theirs, "{} differ: {:#?}", differing.len(), &differing[..differing.len().min(12)]);
    }
}

#[test]
fn jsonpath_templates_give_what_kubectl_gives() {
    let object = json!({
        "apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"},
        "spec": {
            "a.b/c": "dotted", "empty": [], "none": null, "only": {"key": {"deep": 1}}, "html": ["<&>"],
            "list": [
                {"n": 1, "s": "x", "on": true, "f": 0.5, "in": [1, 2]},
                {"n": 2, "s": "y z", "on": false, "f": 1e21, "in": [3]},
                {"n": 30000000, "s": "x", "f": 0.00001, "in": [4], "extra": {"n": 4}},
            ],
        },
    });
    let kubectl = |template: &str| {
        let arguments = ["label", "--local", "-f", "-", "gone-", "-o", &format!("jsonpath={template}")];
        cluster().try_kubectl(&arguments, object.to_string().as_bytes()).ok()
    };
    let ours = |template: &str| template.parse::<JsonPath>().and_then(|path| path.render(&object)).ok();
    let (readable, refused): (Vec<_>, Vec<_>) =
        include_str!("jsonpath.txt").lines().partition(|line| ours(line).is_some());
    assert!(readable.len() > 40 && refused.len() > 10);
    let answers =
        readable.iter().chain(&refused).map(|template| (template, ours(template), kubectl(template)));
    let differing: Vec<_> = answers.filter(|(_, ours, theirs)| ours != theirs).collect();
    assert!(differing.is_empty(), "{differing:#?}");
}

/// How the server respells a quantity. A device's capacity is one of the few that it does not round further.
fn respelled(api: &ResourceV1Api, text: &str) -> kubernetes::Result<Quantity> {
    let slice = json!({
        "metadata": {"name": unique_name("quantity")},
        "spec": {
            "driver": "example.com",
            "allNodes": true,
            "pool": {"name": "a", "generation": 1, "resourceSliceCount": 1},
            "devices": [{"name": "a", "capacity": {"amount": {"value": text}}}],
        },
    });
    let slice = api.create_resource_slice(slice).dry_run("All").call()?;
    Ok(slice.spec().devices()[0].capacity()["amount"].value().unwrap().clone())
}

#[test]
fn random_quantities_are_read_as_the_server_reads_them() {
    let (api, mut rng) = (ResourceV1Api::new(&client()), Rng::with_seed(5));
    for _ in 0..600 {
        let text = awkward::quantity(&mut rng);
        match (parse_quantity(&text), respelled(&api, &text)) {
            (Ok(ours), Ok(theirs)) => {
                assert_eq!(Some(ours), theirs.value(), "{text} became {theirs}");
                let written =
                    format_quantity(ours, awkward::pick(&mut rng, "n m k G Ki Gi Ei"), None).unwrap();
                assert_eq!(respelled(&api, &written).unwrap(), theirs, "{text} was written as {written}");
            }
            (Err(_), Err(refusal)) => assert_eq!(refusal.status(), Some(400), "{text}"),
            (ours, theirs) => panic!("{text} is {ours:?} to us and {theirs:?} to the server"),
        }
    }
}
