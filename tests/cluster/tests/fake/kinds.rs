//! The fake's hand-written tables of how kinds differ, against the real server.

use std::collections::BTreeMap;

use cluster_tests::ControlPlane;
use kubernetes::{Value, client::ApiClient, json, serde_json, testing::FakeCluster, utils};

use crate::wire::*;

/// Every field that some kind can be selected by, and a few that none can.
const FIELDS: &str = "metadata.name metadata.namespace metadata.uid involvedObject.apiVersion involvedObject.fieldPath \
    involvedObject.kind involvedObject.name involvedObject.namespace involvedObject.resourceVersion involvedObject.uid \
    reason regarding.apiVersion regarding.fieldPath regarding.kind regarding.name regarding.namespace \
    regarding.resourceVersion regarding.uid reportingComponent reportingController source spec.clusterIP spec.driver \
    spec.hostNetwork spec.leaseName spec.nodeName spec.replicas spec.restartPolicy spec.schedulerName \
    spec.serviceAccountName spec.signerName spec.type spec.unschedulable status.nominatedNodeName status.phase \
    status.podIP status.replicas status.successful type";

/// Facts by what they are about.
type Facts = BTreeMap<String, Value>;

/// Discovery's entries by `api-version/name`.
fn resources(client: &ApiClient) -> Facts {
    let groups = Collection::new(client, "/apis").list().ok()["groups"].clone();
    let versions = groups.as_array().unwrap().iter().flat_map(|group| group["versions"].as_array().unwrap());
    let paths = versions.map(|version| format!("/apis/{}", version["groupVersion"].as_str().unwrap()));
    let mut facts = Facts::new();
    for path in paths.chain(["/api/v1".into()]) {
        for resource in Collection::new(client, &path).list().ok()["resources"].as_array().unwrap() {
            let mut resource = resource.clone();
            resource.as_object_mut().unwrap().remove("storageVersionHash");
            resource["verbs"].as_array_mut().unwrap().sort_by_key(Value::to_string);
            facts.insert(format!("{path}/{}", resource["name"].as_str().unwrap()), resource);
        }
    }
    facts
}

fn selectable_fields(client: &ApiClient, resources: &Facts) -> Facts {
    let watchable = resources.iter().filter(|(_, resource)| resource["verbs"].to_string().contains("watch"));
    let accepted = |path| {
        let is_accepted = |field: &&str| {
            Collection::new(client, path).with("fieldSelector", &format!("{field}=0")).list().code == 200
        };
        FIELDS.split(' ').filter(is_accepted).collect()
    };
    watchable.map(|(path, _)| (format!("fields of {path}"), accepted(path))).collect()
}

/// How each sample's kind takes a create, a replace and a delete.
fn habits(client: &ApiClient, resources: &Facts) -> Facts {
    let mut facts = Facts::new();
    Collection::new(client, "/api/v1/namespaces/default/serviceaccounts")
        .create(json!({"metadata": {"name": "default"}}));
    for document in include_str!("samples.yaml").split("---\n").skip(1) {
        let mut sample = utils::read_manifests_from_str(document).unwrap().remove(0);
        let (api_version, kind) =
            (sample["apiVersion"].as_str().unwrap(), sample["kind"].as_str().unwrap().to_owned());
        let (_, resource) = (resources.iter())
            .find(|(path, resource)| resource["kind"] == kind && path.contains(&format!("/{api_version}/")))
            .unwrap();
        let plural = resource["name"].as_str().unwrap();
        let at = match api_version {
            _ if resource["namespaced"] == true => {
                Collection::namespaced(client, api_version, "default", plural)
            }
            "v1" => Collection::new(client, &format!("/api/v1/{plural}")),
            _ => Collection::new(client, &format!("/apis/{api_version}/{plural}")),
        };
        let name = sample["metadata"]["name"].as_str().unwrap_or("sample").to_owned();
        let mut note = |what: &str, fact: Value| facts.insert(format!("{kind} {what}"), fact);

        let dry = at.with("dryRun", "All");
        for odd_name in ["a.b", "A:b", "1a"].into_iter().filter(|_| name == "sample") {
            sample["metadata"]["name"] = odd_name.into();
            note(&format!("named {odd_name}"), dry.create(sample.clone()).code.into());
        }
        sample["metadata"]["name"] = name.as_str().into();
        note("replaced while absent", dry.put(&name, sample.clone()).code.into());
        let mut created = at.create(sample).ok();
        note("generation", created["metadata"]["generation"].clone());
        // The real server's own loops and defaults write the status of these.
        if !["APIService", "Node", "PersistentVolume", "Pod", "ServiceCIDR"].contains(&kind.as_str()) {
            let mut status = created["status"].clone();
            status.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, field| !field.is_null()));
            note("first status", status);
        }
        created["metadata"].as_object_mut().unwrap().remove("resourceVersion");
        note("replaced without a version", dry.put(&name, created).code.into());
        // Admission gives some kinds a finalizer.
        at.patch(&name, MERGE, json!({"metadata": {"finalizers": null}})).ok();
        note("reply to a delete", at.delete(&name).ok()["kind"].clone());
    }
    facts
}

#[test]
fn built_in_kinds_differ_as_on_the_real_server() {
    let (real, fake) = (ControlPlane::start(), FakeCluster::start().unwrap());
    let served = resources(&real.client());
    let [expected, actual] = [real.client(), fake.client()].map(|client| {
        [resources(&client), selectable_fields(&client, &served), habits(&client, &served)]
            .into_iter()
            .flatten()
            .collect::<Facts>()
    });
    let differences: Vec<_> = (expected.iter())
        .filter(|(about, fact)| actual.get(*about) != Some(fact))
        .map(|(about, fact)| {
            format!("{about}: real {fact}, fake {}", serde_json::to_string(&actual.get(about)).unwrap())
        })
        .collect();
    assert!(expected.len() > 400 && differences.is_empty(), "{}", differences.join("\n"));
}
