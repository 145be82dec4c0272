//! When protobuf is asked for, and the way back to JSON.

use kubernetes::{Error, dynamic::Resources, informer::SharedInformer};
use test_support::protobuf::{
    self as pb, MEDIA_TYPE, bytes, envelope, message, number, pod_list, reply, watch_reply,
};

use super::*;

/// The same as [`pod`].
fn encoded(name: &str, version: u32) -> Vec<u8> {
    let metadata =
        [bytes(1, name), bytes(3, "ns"), bytes(5, format!("uid-{name}")), bytes(6, version.to_string())];
    [message(1, &metadata), message(2, &[bytes(10, "node")])].concat()
}

/// With a field from the future.
fn newer(name: &str, version: u32) -> Vec<u8> {
    [encoded(name, version), bytes(50, "new")].concat()
}

fn newer_json(name: &str, version: u32) -> Value {
    let mut pod = pod(name, version);
    pod["future"] = "new".into();
    pod
}

fn frame(type_: &str, pod: &[u8]) -> Vec<u8> {
    pb::event(type_, &envelope("v1", "Pod", pod))
}

fn status(code: i64, more: Vec<u8>) -> Vec<u8> {
    envelope("v1", "Status", &[bytes(2, "Failure"), bytes(3, "no"), number(6, code), more].concat())
}

/// Each request as [`asked`] has it, with a `*` if it takes protobuf.
fn formats(server: &MockServer) -> Vec<String> {
    let marks =
        server.requests().into_iter().map(|request| request.header("Accept").unwrap().contains(MEDIA_TYPE));
    asked(server)
        .into_iter()
        .zip(marks)
        .map(|(request, mark)| request + if mark { "*" } else { "" })
        .collect()
}

#[test]
fn only_models_with_numbers_ask_for_protobuf() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Own(V1Pod);

    impl Resource for Own {
        const API_VERSION: &'static str = "v1";
        const KIND: &'static str = "Pod";
        const PLURAL: &'static str = "pods";
        const NAMESPACED: bool = true;

        fn metadata(&self) -> &V1ObjectMeta {
            self.0.metadata()
        }
    }

    let server = MockServer::script([Response::json(200, json!({}))]);
    let client = api(&server).api_client().clone();
    let last_accept = || server.requests().last().unwrap().header("Accept").unwrap().to_owned();
    Resources::<V1Pod>::new(&client).list().call().unwrap();
    assert_eq!(last_accept(), format!("{MEDIA_TYPE},application/json"));
    pods(&server).metadata_only().call().unwrap();
    let form = ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
    assert_eq!(last_accept(), format!("{MEDIA_TYPE}{form},application/json{form},application/json"));

    pods(&server).call_as::<V1PodList>().unwrap();
    pods(&server).call_raw().unwrap();
    pods(&server).header("Accept", "application/json").call().unwrap();
    Resources::<Own>::new(&client).list().call().unwrap();
    Resources::<Value>::of(&client, Resources::<V1Pod>::new(&client).api_resource().clone())
        .list()
        .call()
        .unwrap();
    ApiextensionsV1Api::new(&client).list_custom_resource_definition().call().unwrap();
    api(&server).delete_collection_namespaced_pod("ns").call().unwrap();
    let mut with_default = Configuration::new(server.url());
    with_default.default_headers.push(("accept".into(), "application/json".into()));
    for configuration in [with_default, Configuration::new(server.url()).with_disable_protobuf(true)] {
        api_with(configuration).list_namespaced_pod("ns").call().unwrap();
    }
    assert_eq!(formats(&server)[2..], ["list"; 9]);
}

#[test]
fn a_list_is_asked_for_again_and_the_client_remembers_the_kind() {
    let in_json = list(6, &[pod("a", 1), newer_json("b", 2)]);
    let empty = Response::json(200, json!({}));
    let first = reply(200, pod_list("5", "", &[encoded("a", 1), newer("b", 2)]));
    let server = MockServer::script([first, in_json, empty]);
    let v1 = api(&server);
    let listed = v1.list_namespaced_pod("ns").call().unwrap();
    assert_eq!((listed.items().len(), listed.metadata().resource_version()), (2, "6"));
    assert_eq!(listed.items()[1].unknown_fields()["future"], "new");
    v1.clone().list_pod_for_all_namespaces().call().unwrap();
    v1.list_node().call().unwrap();
    assert_eq!(formats(&server), ["list*", "list", "list", "list*"]);
}

#[test]
fn an_iterator_goes_on_in_json_from_the_middle_of_a_page() {
    let server = MockServer::script([
        reply(200, pod_list("5", "two", &[encoded("a", 1)])),
        reply(200, pod_list("5", "three", &[encoded("b", 2), newer("c", 3)])),
        page(5, "three", &[pod("b", 2), newer_json("c", 3)]),
        list(5, &[pod("d", 4)]),
    ]);
    let names: Vec<_> = pods(&server).iter().map(|pod| pod.unwrap().metadata().name().to_owned()).collect();
    assert_eq!(names, ["a", "b", "c", "d"]);
    assert_eq!(formats(&server), ["list*", "list two*", "list two", "list three"]);
}

#[test]
fn a_watch_goes_on_in_json_after_its_last_event() {
    let server = MockServer::script([
        reply(200, pod_list("5", "", &[encoded("a", 1)])),
        watch_reply(&[
            frame("MODIFIED", &encoded("a", 6)),
            frame("BOOKMARK", &encoded("", 7)),
            frame("ADDED", &newer("b", 8)),
        ]),
        stream(&[event("ADDED", newer_json("b", 8))], Then::Stall),
    ]);
    assert_eq!(told(pods(&server).watch().take(3)), ["ADDED a 1", "MODIFIED a 6", "ADDED b 8"]);
    assert_eq!(formats(&server), ["list*", "watch 5*", "watch 7"]);
}

#[test]
fn a_watch_that_has_no_version_yet_lists_and_yields_the_difference() {
    let [first, second] = [encoded("a", 1), encoded("b", 2)];
    let in_list = reply(200, pod_list("5", "", &[first.clone(), second.clone(), newer("c", 3)]));
    let in_events =
        watch_reply(&[frame("ADDED", &first), frame("ADDED", &second), frame("ADDED", &newer("c", 3))]);
    for (version, start, request) in [("", in_list, "list*"), ("0", in_events, "watch 0*")] {
        let server = MockServer::script([start, list(6, &[pod("a", 1), newer_json("c", 3)]), idle()]);
        let watch = pods(&server).resource_version(version).watch();
        assert_eq!(told(watch.take(4)), ["ADDED a 1", "ADDED b 2", "ADDED c 3", "DELETED b 2"]);
        assert_eq!(formats(&server), [request, "list"]);
    }
}

#[test]
fn a_watch_begins_as_it_was_told_to_in_either_format() {
    let in_json = stream(&[event("ADDED", newer_json("a", 6))], Then::Stall);
    for version in ["0", "5"] {
        let server = MockServer::script([watch_reply(&[frame("ADDED", &newer("a", 6))]), in_json.clone()]);
        assert_eq!(told(pods(&server).resource_version(version).watch().take(1)), ["ADDED a 6"]);
        assert_eq!(formats(&server), [format!("watch {version}*"), format!("watch {version}")]);
    }
    // This one could not go back.
    let server = MockServer::script([in_json]);
    assert_eq!(told(pods(&server).send_initial_events(false).watch().take(1)), ["ADDED a 6"]);
    assert_eq!(formats(&server), ["watch"]);
}

#[test]
fn an_informer_and_a_wait_do_not_notice_the_switch() {
    let script = [reply(200, pod_list("5", "", &[newer("a", 1)])), list(5, &[newer_json("a", 1)]), idle()];
    let server = MockServer::script(script.clone());
    let informer = SharedInformer::new(pods(&server));
    let (sender, events) = std::sync::mpsc::channel();
    informer.add_event_handler(move |event| drop(sender.send(event))).unwrap();
    informer.start().unwrap();
    assert!(matches!(events.recv_timeout(PATIENCE), Ok(kubernetes::informer::Event::Added(_))));

    let server = MockServer::script(script);
    let pod = api(&server).read_namespaced_pod("a", "ns").wait_until(PATIENCE, |_| true).unwrap();
    assert_eq!(pod.unknown_fields()["future"], "new");
}

#[test]
fn a_status_in_protobuf_is_the_same_error_or_is_asked_for_again() {
    let server = MockServer::script([reply(403, status(403, bytes(4, "Forbidden")))]);
    let Err(Error::Api(refusal)) = pods(&server).call() else { panic!() };
    assert_eq!(refusal.to_string(), "GET /api/v1/namespaces/ns/pods: 403 Forbidden: no");
    assert_eq!(refusal.body().parse::<Value>().unwrap()["reason"], "Forbidden");

    let server = MockServer::script([watch_reply(&[pb::event("ERROR", &status(410, vec![]))])]);
    assert_eq!(told(pods(&server).resource_version("5").watch()), ["410"]);

    let refusals = [reply(403, status(403, bytes(50, "new"))), Response::failure(406, "NotAcceptable", "no")];
    for refusal in refusals {
        let server = MockServer::script([refusal.clone(), forbidden()]);
        assert_eq!(pods(&server).iter().next().unwrap().unwrap_err().reason(), Some("Forbidden"));
        let server = MockServer::script([refusal]);
        assert!(pods(&server).call().is_err());
        assert_eq!(formats(&server), ["list*", "list"]);
    }
}

#[test]
fn a_server_that_insists_on_protobuf_ends_the_call() {
    let server = MockServer::script([reply(200, pod_list("5", "", &[newer("a", 1)]))]);
    assert!(matches!(pods(&server).call(), Err(Error::Decode(_))));
    assert_eq!(told(pods(&server).watch()), ["0"]);
    assert_eq!(formats(&server), ["list*", "list", "list*", "list"]);
}

#[test]
fn gzip_the_limit_and_a_cut_page_work_as_in_json() {
    let body = pod_list("5", "", &[encoded("a", 1), encoded("b", 2)]);
    let server =
        MockServer::script([reply(200, test_support::gzip(&body)).header("Content-Encoding", "gzip")]);
    assert_eq!(json!(pods(&server).call().unwrap().items()[1].metadata()), pod("b", 2)["metadata"]);

    let mut small = Configuration::new(server.url());
    small.max_reply_bytes = 50;
    let limited = api_with(small).list_namespaced_pod("ns");
    assert!(matches!(limited.clone().call(), Err(Error::Limit(_))));
    assert_eq!(limited.iter().map(Result::unwrap).count(), 2);

    let whole = reply(200, body.clone());
    let server = MockServer::script([whole.clone().cut_after(body.len() - 10), whole]);
    assert_eq!(pods(&server).iter().map(Result::unwrap).count(), 2);
    assert_eq!(formats(&server), ["list*", "list*"]);
}
