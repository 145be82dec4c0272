//! A custom object that the server accepts and the user's type cannot hold.

use std::sync::mpsc;

use cluster_tests::*;
use kubernetes::{
    client::*,
    dynamic::Resources,
    informer::{Event, SharedInformer},
    json,
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
struct Widget {
    metadata: V1ObjectMeta,
    spec: Spec,
}

#[derive(Debug, Serialize, Deserialize)]
struct Spec {
    size: i32,
}

impl Resource for Widget {
    const API_VERSION: &'static str = "undecodable.example.com/v1";
    const KIND: &'static str = "Widget";
    const PLURAL: &'static str = "widgets";
    const NAMESPACED: bool = false;

    fn metadata(&self) -> &V1ObjectMeta {
        &self.metadata
    }
}

#[test]
fn one_bad_object_does_not_stop_the_rest() {
    const TOO_LARGE: i64 = 3_000_000_000;
    let crd = Crd::install_in(cluster(), "undecodable.example.com", "Cluster");
    let widgets = Resources::<Widget>::new(&client());
    let set = |name: &str, size: i64| {
        let widget = crd.widget(name, json!({"size": size}));
        cluster()
            .try_kubectl(&["apply", "--validate=false", "-f", "-"], widget.to_string().as_bytes())
            .unwrap();
    };
    set("a", TOO_LARGE);
    set("b", 1);

    let error = widgets.list().call().unwrap_err().to_string();
    assert!(error.contains("the object a cannot be decoded: spec.size: invalid value"), "{error}");
    assert_eq!(widgets.list().iter().skip_undecodable(drop).map(Result::unwrap).count(), 1);

    let informer = SharedInformer::new(widgets.list());
    let (sender, log) = mpsc::channel();
    let handler = move |event: Event<Widget>| {
        let entry = match event {
            Event::Added(widget) => format!("added {}", widget.metadata.name()),
            Event::Deleted(widget) => format!("deleted {} at {}", widget.metadata.name(), widget.spec.size),
            Event::Error(error) => format!("bad {}", error.undecodable_object().unwrap().name()),
            other => format!("{other:?}"),
        };
        sender.send(entry).unwrap();
    };
    informer.add_event_handler(handler).unwrap();
    informer.start().unwrap();
    informer.wait_for_sync(PATIENCE).unwrap();
    let expect = |entries: &[&str]| {
        entries.iter().for_each(|entry| assert_eq!(log.recv_timeout(PATIENCE).unwrap(), *entry))
    };
    expect(&["bad a", "added b"]);

    set("b", TOO_LARGE);
    set("a", 2);
    expect(&["bad b", "added a"]);
    assert_eq!(informer.cache().get("b", "").unwrap().spec.size, 1);

    widgets.delete("b").call().unwrap();
    expect(&["bad b", "deleted b at 1"]);
    assert_eq!(informer.cache().list_keys(), ["a"]);
}
