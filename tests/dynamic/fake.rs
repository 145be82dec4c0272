//! Users test their scripts on the fake cluster, so the jobs must work there.

use std::time::Duration;

use kubernetes::{client::*, dynamic::DynamicClient, testing::FakeCluster, utils::*};
use test_support::subprocess;

const MANIFEST: &str = "
{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {size: 1}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets, shortNames: [wd]}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
{apiVersion: v1, kind: Node, metadata: {name: worker}}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {nodeName: worker, terminationGracePeriodSeconds: 0, containers: [{name: web, image: web}]}
";

#[test]
fn verbose_prints_a_line_for_each_object() {
    if subprocess::is_child() {
        let fake = FakeCluster::start().unwrap();
        let manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
        create_from_str(&fake.client(), manifest).dry_run("All").verbose(true).call().unwrap();
        create_from_str(&fake.client(), manifest).call().unwrap();
        apply_from_str(&fake.client(), manifest).verbose(true).call().unwrap();
        delete_from_str(&fake.client(), manifest).verbose(true).call().unwrap();
        return;
    }
    let printed = String::from_utf8(subprocess::this_test().output().unwrap().stdout).unwrap();
    let lines: Vec<_> = printed.lines().filter_map(|line| Some(line.split_once("ConfigMap ")?.1)).collect();
    assert_eq!(lines, ["default/a created (dry run)", "default/a applied", "default/a deleted"]);
}

#[test]
fn a_manifest_is_created_drained_and_deleted() {
    let (fake, patience) = (FakeCluster::start().unwrap(), Duration::from_secs(120));
    let client = fake.client();
    assert_eq!(create_from_str(&client, MANIFEST).call().unwrap().len(), 4);
    assert_eq!(apply_from_str(&client, MANIFEST).call().unwrap().len(), 4);
    assert_eq!(DynamicClient::new(&client).find("wd").unwrap().read("w").call().unwrap()["spec"]["size"], 1);

    assert_eq!(drain(&client, "worker").force(true).timeout(patience).call().unwrap().len(), 1);
    assert_eq!(
        CoreV1Api::new(&client).read_node("worker").call().unwrap().spec().unschedulable(),
        Some(true)
    );
    let delete = delete_from_str(&client, MANIFEST).ignore_not_found(true).wait(patience);
    assert_eq!(delete.call().unwrap().len(), 3);
}
