use kubernetes::{chrono, utils};

use super::{wire::*, *};

const TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io";

/// As in `Name|Ready:integer|IP*`, where a star marks a wide column.
fn columns(table: &Value) -> String {
    let column = |column: &Value| {
        let [name, type_] = ["name", "type"].map(|field| column[field].as_str().unwrap());
        format!("{name}:{type_}{}", if column["priority"] == 1 { "*" } else { "" }).replace(":string", "")
    };
    table["columnDefinitions"].as_array().unwrap().iter().map(column).collect::<Vec<_>>().join("|")
}

/// The time so many minutes ago. An age of more than ten minutes does not change within a minute.
fn ago(minutes: i64) -> String {
    let time = chrono::Utc::now() - chrono::TimeDelta::minutes(minutes);
    time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}

/// The cells but for the name and the age, with whatever the server chose itself as `?`.
fn cells(table: &Value, expected: &Value) -> Value {
    let names = each(&table["columnDefinitions"], "/name");
    let cells = table["rows"][0]["cells"].as_array().unwrap().iter().zip(names);
    let cells = cells.filter(|(_, name)| !matches!(*name, "Name" | "Age" | "Created At")).enumerate();
    cells.map(|(index, (cell, _))| if expected[index] == "?" { json!("?") } else { cell.clone() }).collect()
}

#[test]
fn built_in_kinds_have_their_columns_and_cells() {
    let subject = Subject::new();
    subject.pods();
    let text = include_str!("tables.yaml")
        .replace("$NAMESPACE", &subject.namespace)
        .replace("$EARLIER", &ago(5 * 24 * 60));
    let mut wrong = String::new();
    for kind in utils::read_yaml_from_str(&text).unwrap()[0]["kinds"].as_array().unwrap() {
        let collection = subject.at(kind["path"].as_str().unwrap());
        for case in kind["rows"].as_array().unwrap() {
            let mut object = case["object"].clone();
            object["metadata"]["generateName"] = json!("row-");
            let created = collection.create(object).ok();
            let name = created["metadata"]["name"].as_str().unwrap();
            if let Some(status) = case.get("status") {
                collection.patch(&format!("{name}/status"), MERGE, json!({"status": status})).ok();
            }
            let table = collection.accepting(TABLE).get(name).ok();
            let definitions = &table["columnDefinitions"];
            let naming = each(definitions, "/format").iter().position(|format| *format == "name");
            assert_eq!(table["rows"][0]["cells"][naming.unwrap()], name);
            let actual = (columns(&table), cells(&table, &case["cells"]));
            if (kind["columns"].as_str().unwrap(), &case["cells"]) != (&actual.0, &actual.1) {
                wrong += &format!("{}: {} {}, not {}\n", kind["path"], actual.0, actual.1, case["cells"]);
            }
            collection.delete(name).ok();
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_table_is_paged_and_includes_as_much_of_each_object_as_is_asked() {
    let subject = Subject::new();
    let created = ["a", "b"].map(|name| {
        subject.config_maps().create(json!({"metadata": {"name": name}, "data": {"k": "v"}})).ok()
    });
    let tables = subject.config_maps().accepting(TABLE);

    let page = tables.with("limit", "1").list().ok();
    assert_eq!((&page["kind"], &page["metadata"]["remainingItemCount"]), (&json!("Table"), &json!(1)));
    assert_eq!(each(&page["rows"], "/object/kind"), ["PartialObjectMetadata"]);
    let rest = tables.with("continue", page["metadata"]["continue"].as_str().unwrap()).list().ok();
    assert_eq!(each(&rest["rows"], "/cells/0"), ["b"]);

    assert_eq!(tables.get("a").ok()["metadata"], json!({"resourceVersion": version(&created[0])}));
    assert_eq!(tables.with("includeObject", "Object").list().ok()["rows"][0]["object"], created[0]);
    assert_eq!(tables.with("includeObject", "None").list().ok()["rows"][0].get("object"), Some(&Value::Null));
    tables.with("includeObject", "All").list().refused(400, "BadRequest");
    assert_eq!(tables.with("labelSelector", "none").list().ok()["rows"], json!([]));
    tables.get("absent").refused(404, "NotFound");
    subject.config_maps().accepting(&TABLE.replace("v1", "v2")).list().refused(406, "NotAcceptable");
}

#[test]
fn only_the_first_event_of_a_watch_has_the_columns() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let events = maps.with("resourceVersion", version(&maps.list().ok())).accepting(TABLE).watch();
    let created = ["a", "b"].map(|name| maps.create(named(name)).ok());

    let tables: Vec<_> = events.take(2).map(|mut event| event["object"].take()).collect();
    assert_eq!(columns(&tables[0]), "Name|Data|Age");
    assert_eq!((&tables[1]["columnDefinitions"], version(&tables[1])), (&Value::Null, version(&created[1])));
    assert_eq!(each(&tables[1]["rows"], "/cells/0"), ["b"]);
}

#[test]
fn a_scale_has_columns_of_its_own() {
    let subject = Subject::new();
    subject.deployments().create(deployment("a")).ok();
    let table = subject.deployments().accepting(TABLE).get("a/scale").ok();
    assert_eq!(
        (columns(&table), cells(&table, &Value::Null)),
        ("Name|Desired:integer|Available:integer|Age".into(), json!([2, 0]))
    );
}

#[test]
fn a_custom_kind_has_its_printer_columns() {
    let subject = Subject::new();
    let ages = [
        (15, "15m"),
        (179, "179m"),
        (200, "3h20m"),
        (8 * 60, "8h"),
        (50 * 60, "2d2h"),
        (9 * 1440, "9d"),
        (800 * 1440, "2y70d"),
        (3000 * 1440, "8y"),
        (-60, "<invalid>"),
    ];
    let mut cases = vec![
        ("string", ".text".to_owned(), json!("a")),
        ("string", ".number".into(), json!("2.5")),
        ("string", ".list".into(), json!(r#"[{"k":"a"},{"k":"b","v":true}]"#)),
        ("string", ".list[*].k".into(), json!("a")),
        ("string", ".null".into(), json!("<no value>")),
        ("string", ".absent".into(), json!(null)),
        ("string", ".list[5]".into(), json!(null)),
        ("boolean", r#".list[?(@.k=="b")].v"#.into(), json!(true)),
        ("integer", ".number".into(), json!(2)),
        ("integer", ".text".into(), json!(null)),
        ("number", ".number".into(), json!(2.5)),
        ("date", ".text".into(), json!("<invalid>")),
    ];
    cases.extend(
        ages.iter().enumerate().map(|(index, (_, age))| ("date", format!(".times[{index}]"), json!(age))),
    );
    let declared = cases.iter().map(|(type_, path, _)| json!({"name": "A", "type": type_, "jsonPath": format!(".spec{path}"), "priority": 1}));
    let group = format!("{}.example.com", subject.namespace);
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let definition = json!({"metadata": {"name": format!("widgets.{group}")}, "spec": {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [
            {"name": "v1", "served": true, "storage": true, "schema": schema, "additionalPrinterColumns": declared.collect::<Value>()},
            {"name": "v2", "served": true, "storage": false, "schema": schema},
        ],
    }});
    subject.at("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").create(definition).ok();
    let widgets = |version| subject.collection(&format!("{group}/{version}"), "widgets").accepting(TABLE);
    eventually(|| (widgets("v1").list().code == 200).then_some(()));

    let times = ages.map(|(minutes, _)| ago(minutes));
    let spec = json!({"text": "a", "null": null, "number": 2.5, "list": [{"k": "a"}, {"k": "b", "v": true}], "times": times});
    let widget = json!({"apiVersion": format!("{group}/v1"), "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
    let table = widgets("v1").create(widget).ok();
    assert_eq!(cells(&table, &Value::Null), cases.into_iter().map(|(.., cell)| cell).collect::<Value>());
    assert!(columns(&table).starts_with("Name|A*|") && columns(&table).ends_with("|A:date*"));
    assert_eq!(columns(&widgets("v2").list().ok()), "Name|Age:date");
}
