//! Objects that do not fit their type.

use std::{collections::BTreeMap, sync::mpsc};

use kubernetes::{
    Error,
    dynamic::Resources,
    informer::{Event, SharedInformer},
    serde_json,
};
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Debug, Serialize, Deserialize)]
struct Widget {
    metadata: V1ObjectMeta,
    spec: Spec,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    replicas: i32,
    #[serde(default)]
    ports: Vec<Port>,
    #[serde(default)]
    limits: BTreeMap<String, Even>,
    template: Option<V1PodSpec>,
    free: Option<Value>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Port {
    number: u16,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "u8")]
struct Even(u8);

impl TryFrom<u8> for Even {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        number.is_multiple_of(2).then_some(Self(number)).ok_or("it is odd")
    }
}

impl Resource for Widget {
    const API_VERSION: &'static str = "v1";
    const KIND: &'static str = "Pod";
    const PLURAL: &'static str = "pods";
    const NAMESPACED: bool = true;

    fn metadata(&self) -> &V1ObjectMeta {
        &self.metadata
    }
}

fn widgets(server: &MockServer) -> Resources<Widget> {
    Resources::new(api(server).api_client()).in_namespace("ns")
}

fn with_spec(mut object: Value, spec: Value) -> Value {
    object["spec"] = spec;
    object
}

fn good(name: &str, version: u32) -> Value {
    with_spec(pod(name, version), json!({"replicas": 1}))
}

fn bad(name: &str, version: u32) -> Value {
    with_spec(pod(name, version), json!({"replicas": 3_000_000_000_u32}))
}

fn state(metadata: &V1ObjectMeta) -> String {
    format!("{}{}", metadata.name(), metadata.resource_version())
}

fn blamed(error: &Error) -> String {
    error
        .undecodable_object()
        .map_or_else(|| format!("{:?}", error.status()), |object| format!("!{}", state(object)))
}

#[test]
fn every_way_of_reading_names_the_object_and_the_field() {
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let cases = [
        (
            json!({"replicas": 3_000_000_000_u32}),
            "spec.replicas: invalid value: integer `3000000000`, expected i32",
        ),
        (json!({"replicas": "hunter2"}), "spec.replicas: invalid type: string, expected i32"),
        (json!({"replicas": {"a": 1}}), "spec.replicas: invalid type: map, expected i32"),
        (json!({"replicas": []}), "spec.replicas: invalid type: sequence, expected i32"),
        (json!({"replicas": null}), "spec.replicas: invalid type: null, expected i32"),
        (json!({}), "spec: missing field `replicas`"),
        (json!({"free": "\\\"{[,é", "ports": [{"number": 1}]}), "spec: missing field `replicas`"),
        (
            json!({"free": "\\\"{[,é", "ports": [{"number": 1}, {"number": -1}]}),
            "spec.ports[1].number: invalid value",
        ),
        (json!({"ports": [{"number": 1}, {"name": "x"}]}), "spec.ports[1]: missing field `number`"),
        (json!({"ports": [[]]}), "spec.ports[0]: invalid length 0"),
        (json!({"limits": {"a": 1, "b": 2}}), "spec.limits.a: it is odd"),
        (json!({"limits": {"a": 2, "b": 1}}), "spec.limits.b: it is odd"),
        (json!({"replicas": 1, "typo": 1}), "spec.typo: unknown field `typo`"),
        (
            json!({"template": {"containers": [{"tty": 1}]}}),
            "spec.template.containers[0].tty: expected true or false",
        ),
        (json!({"template": {"containers": {}}}), "spec.template.containers: expected an array"),
        (json!({"template": {"hostname": {"a": 1}}}), "spec.template.hostname: expected a string"),
        (json!({"template": {"hostname": [1]}}), "spec.template.hostname: expected a string"),
        (json!({"free": deep}), "is nested deeper than the limit of 128 levels, in spec.free[0]"),
    ];
    let mut wrong = Vec::new();
    for (spec, expected) in cases {
        let object = with_spec(pod("b", 2), spec);
        let listed = list(5, &[good("a", 1), object.clone()]);
        let server = MockServer::script([
            Response::bytes(200, object.to_string()),
            Response::bytes(200, serde_json::to_string_pretty(&object).unwrap()),
            stream(&[event("ADDED", object)], Then::End),
            listed,
        ]);
        let widgets = widgets(&server);
        let errors = [
            widgets.read("b").call().unwrap_err(),
            widgets.read("b").call().unwrap_err(),
            widgets.list().resource_version("1").watch().find_map(Result::err).unwrap(),
            widgets.list().call().unwrap_err(),
            widgets.list().call_as::<ObjectList<Widget>>().unwrap_err(),
            widgets.list().iter().find_map(Result::err).unwrap(),
            widgets.list().watch().find_map(Result::err).unwrap(),
        ];
        wrong.extend(errors.iter().map(|error| (blamed(error), error.to_string())).filter(
            |(object, message)| {
                object != "!b2"
                    || !message.contains("the object ns/b ")
                    || !message.contains(&format!(" {expected}"))
            },
        ));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_iterator_ends_at_the_object_unless_it_is_told_to_skip() {
    let items = [good("a", 1), bad("b", 2), good("c", 3), bad("d", 4)];
    let server = MockServer::script([list(5, &items)]);
    let outcomes: Vec<_> = widgets(&server).list().iter().map(|item| item.is_ok()).collect();
    assert_eq!(outcomes, [true, false]);

    // The first reply breaks off in its last object.
    let length = json!(items).to_string().len();
    let server = MockServer::script([list(5, &items).cut_after(length), list(5, &items)]);
    let (sender, skipped) = mpsc::channel();
    let items =
        widgets(&server).list().iter().skip_undecodable(move |error| sender.send(blamed(&error)).unwrap());
    assert_eq!(items.map(|item| state(&item.unwrap().metadata)).collect::<Vec<_>>(), ["a1", "c3"]);
    assert_eq!(skipped.iter().collect::<Vec<_>>(), ["!b2", "!d4"]);
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn what_is_no_object_is_not_skipped() {
    for items in [r#"[1]"#, r#"[{"metadata":{"name":"a"},"spec":{"replicas":"x"]]"#] {
        let server = MockServer::script([Response::bytes(200, format!(r#"{{"items":{items}}}"#))]);
        let mut items = widgets(&server).list().iter().skip_undecodable(|error| panic!("{error}"));
        assert!(matches!(items.next(), Some(Err(Error::Decode(_)))));
    }
}

/// Each object meets a different fate: see the expected events.
fn eventful_server() -> MockServer {
    let events = [
        event("MODIFIED", bad("kept", 11)),
        event("MODIFIED", good("cured", 12)),
        event("DELETED", bad("gone", 13)),
        event("DELETED", good("unseen", 14)),
        event("MODIFIED", bad("missed", 15)),
    ];
    let first = [
        bad("cured", 1),
        good("gone", 2),
        good("kept", 3),
        good("missed", 4),
        good("twin", 5),
        bad("unseen", 6),
    ];
    let twin = with_spec(recreated("twin", 19), json!({}));
    MockServer::script([
        list(10, &first),
        stream(&events, Then::End),
        expired(),
        list(20, &[good("cured", 12), bad("kept", 11), twin]),
        idle(),
    ])
}

const FATES: &str = "!cured1 +gone2 +kept3 +missed4 +twin5 !unseen6 \
                     !kept11 +cured12 !gone13 -gone2 !missed15 !kept11 !twin19 -twin5 -missed4";

#[test]
fn a_skipping_watch_yields_the_states_that_fit() {
    let server = eventful_server();
    let (sender, log) = mpsc::channel();
    let errors = sender.clone();
    let watch =
        widgets(&server).list().watch().skip_undecodable(move |error| errors.send(blamed(&error)).unwrap());
    for event in watch.take(8).map(Result::unwrap) {
        let sign = if event.type_() == "ADDED" { "+" } else { "-" };
        sender.send(format!("{sign}{}", state(&event.object().metadata))).unwrap();
    }
    assert_eq!(log.try_iter().collect::<Vec<_>>().join(" "), FATES);
    assert_eq!(asked(&server), ["list", "watch 10", "watch 15", "list"]);
}

#[test]
fn an_informer_keeps_the_last_good_state_and_goes_on() {
    let server = eventful_server();
    let informer = SharedInformer::new(widgets(&server).list());
    let (sender, log) = mpsc::channel();
    let handler = move |event: Event<Widget>| {
        let entry = match event {
            Event::Added(widget) => format!("+{}", state(&widget.metadata)),
            Event::Deleted(widget) => format!("-{}", state(&widget.metadata)),
            Event::Error(error) if error.status() == Some(410) => return,
            Event::Error(error) => blamed(&error),
            other => format!("{other:?}"),
        };
        sender.send(entry).unwrap();
    };
    informer.add_event_handler(handler).unwrap();
    informer.start().unwrap();
    informer.wait_for_sync(PATIENCE).unwrap();
    let entries: Vec<_> = FATES.split(' ').map(|_| log.recv_timeout(PATIENCE).unwrap()).collect();
    assert_eq!(entries.join(" "), FATES);
    let cached: Vec<_> = informer.cache().list().iter().map(|widget| state(&widget.metadata)).collect();
    assert_eq!(cached, ["cured12", "kept3"]);
}

#[test]
fn an_informer_tells_the_own_last_state_of_an_object_that_a_list_no_longer_has() {
    let mut larger = good("b", 2);
    larger["spec"]["replicas"] = 77.into();
    let server =
        MockServer::script([list(5, &[good("a", 1), larger]), expired(), list(9, &[good("a", 1)]), idle()]);
    let (informer, (sender, deleted)) = (SharedInformer::new(widgets(&server).list()), mpsc::channel());
    let handler = move |event: Event<Widget>| {
        if let Event::Deleted(widget) = event {
            sender.send(widget.spec.replicas).unwrap();
        }
    };
    informer.add_event_handler(handler).unwrap();
    informer.start().unwrap();
    assert_eq!(deleted.recv_timeout(PATIENCE), Ok(77));
}

#[test]
fn a_watch_that_ends_at_an_object_stays_before_it() {
    let server = MockServer::script([stream(
        &[event("ADDED", good("a", 6)), event("ADDED", bad("b", 7))],
        Then::Stall,
    )]);
    let mut watch = widgets(&server).list().resource_version("5").watch();
    assert_eq!(watch.by_ref().map(|event| event.is_ok()).collect::<Vec<_>>(), [true, false]);
    assert_eq!(watch.resource_version(), Some("6"));
}
