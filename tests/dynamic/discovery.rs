use std::sync::atomic::{AtomicUsize, Ordering};

use kubernetes::{dynamic::DynamicClient, json};
use test_support::{MockServer, Response};

use crate::{client, discovery_reply, sent};

#[test]
fn hits_cost_two_requests_in_all_and_a_miss_two_more() {
    let server = MockServer::start(|request| discovery_reply(request).unwrap());
    let dynamic = DynamicClient::new(&client(&server));
    assert!(dynamic.find("absent").unwrap_err().is_not_found());
    dynamic.clone().resource("v1", "ConfigMap").unwrap();
    dynamic.find("namespace").unwrap();
    assert_eq!(sent(&server), ["GET /api", "GET /apis"]);
    for spelling in ["", ".", "..", ".v1.", "configmaps.apps"] {
        assert!(dynamic.find(spelling).unwrap_err().is_not_found());
    }
    assert_eq!(sent(&server).len(), 2 + 5 * 2);
}

#[test]
fn the_preferred_version_wins_and_bad_groups_are_set_aside() {
    let server = MockServer::start(|request| {
        let version = |name| json!({"groupVersion": name});
        let groups = json!([
            {"versions": [version("cut/v1"), version("junk/v1"), version("../v1")]},
            {"versions": [version("a/v1"), version("a/v2")], "preferredVersion": version("a/v2")},
        ]);
        match request.path() {
            "/api" => Response::failure(404, "NotFound", "no core group"),
            "/apis" => Response::json(200, json!({"groups": groups})),
            "/apis/cut/v1" => Response::hang_up(),
            "/apis/junk/v1" => Response::json(200, json!({"resources": 1})),
            _ => Response::json(200, json!({"resources": [{"name": "things", "kind": "Thing"}]})),
        }
    });
    let dynamic = DynamicClient::new(&client(&server));
    assert_eq!(dynamic.find("thing").unwrap().api_resource().version, "v2");
    assert_eq!(
        Vec::from_iter(dynamic.discovery().unwrap().failures().keys()),
        ["../v1", "cut/v1", "junk/v1"]
    );
}

#[test]
fn a_refused_discovery_is_not_taken_for_a_missing_kind() {
    let server = MockServer::start(|_| Response::failure(403, "Forbidden", "no"));
    assert!(DynamicClient::new(&client(&server)).find("pods").unwrap_err().is_forbidden());
}

#[test]
fn a_schema_that_holds_itself_is_explained() {
    let server = MockServer::start(|request| {
        let schemas = json!({
            "Map": {
                "x-kubernetes-group-version-kind": [{"group": "", "version": "v1", "kind": "ConfigMap"}],
                "properties": {"data": {"$ref": "#/Loop"}},
            },
            "Loop": {"items": {"$ref": "#/Loop"}},
        });
        discovery_reply(request).unwrap_or(Response::json(200, json!({"components": {"schemas": schemas}})))
    });
    assert_eq!(DynamicClient::new(&client(&server)).explain("configmaps.data").unwrap().type_, "Loop");
}

#[test]
fn a_kind_that_is_defined_is_awaited_and_no_other() {
    let fetches = AtomicUsize::new(0);
    let server = MockServer::start(move |request| {
        let group = |name, plural, kind| {
            let resources = json!([{"resource": plural, "responseKind": {"kind": kind}}]);
            json!({"metadata": {"name": name}, "versions": [{"version": "v1", "resources": resources}]})
        };
        let mut groups = vec![group("apiextensions.k8s.io", "definitions", "CustomResourceDefinition")];
        let names = json!({"kind": "Widget", "plural": "widgets"});
        let spec = json!({"group": "a.test", "names": names, "versions": [{"name": "v1", "served": true}]});
        let reply = match request.path().rsplit('/').next().unwrap() {
            "apis" => {
                let is_late = fetches.fetch_add(1, Ordering::Relaxed) >= 3;
                groups.extend(is_late.then(|| group("a.test", "widgets", "Widget")));
                json!({"items": groups})
            }
            "definitions" => json!({"items": [{"metadata": {"name": "widgets.a.test"}}]}),
            "widgets.a.test" => json!({"spec": spec}),
            _ => json!({}),
        };
        Response::json(200, reply)
    });
    let dynamic = DynamicClient::new(&client(&server));
    let fetches = || sent(&server).iter().filter(|request| *request == "GET /apis").count();
    assert!(dynamic.find("gadget").unwrap_err().is_not_found());
    assert_eq!(fetches(), 1);
    assert_eq!(dynamic.find("widget").unwrap().api_resource().group, "a.test");
    assert_eq!(fetches(), 4);
}

#[test]
fn of_two_plurals_of_a_kind_the_last_is_taken_and_a_listed_subresource_may_hold_a_slash() {
    let server = MockServer::start(|request| {
        let entry = |name| json!({"name": name, "kind": "Template"});
        let resources = ["processedtemplates", "templates", "templates/vnc/screenshot"].map(entry);
        match request.path() {
            "/api" => Response::json(200, json!({"versions": ["v1"]})),
            "/api/v1" => Response::json(200, json!({"resources": resources})),
            _ => Response::json(200, json!({})),
        }
    });
    let dynamic = DynamicClient::new(&client(&server));
    let templates = dynamic.resource("v1", "Template").unwrap();
    assert_eq!(templates.api_resource().plural, "templates");
    for (name, plural) in [("Template", "templates"), ("processedtemplates", "processedtemplates")] {
        assert_eq!(dynamic.find(name).unwrap().api_resource().plural, plural);
    }
    templates.read_subresource("a", "vnc/screenshot").call().unwrap();
    templates.read_subresource("a", "vnc/other").call().unwrap_err();
    assert_eq!(sent(&server).last().unwrap(), "GET /api/v1/templates/a/vnc/screenshot");
}
