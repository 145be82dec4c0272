//! The models against what the server really sends and takes.

use std::collections::BTreeSet;

use cluster_tests::{ControlPlane, Crd, Namespace, client, cluster};
use kubernetes::{Value, chrono::DateTime, client::*, json};

use crate::{idle_pod, named, setup};

#[test]
fn a_quantity_sent_as_a_number_comes_back_equal() {
    let (v1, ns) = setup();
    let mut pod = json!(idle_pod("web"));
    pod["spec"]["containers"][0]["resources"] =
        json!({"limits": {"cpu": 1, "memory": "1.5Gi"}, "requests": {"cpu": 0.5}});
    let pod: V1Pod = serde_json::from_value(pod).unwrap();
    let stored = v1.create_namespaced_pod(ns.name(), &pod).call().unwrap();
    let [sent, stored] = [&pod, &stored].map(|pod| pod.spec().containers()[0].resources());
    assert_eq!(stored.limits(), sent.limits());
    assert_eq!((stored.limits()["memory"].as_str(), stored.requests()["cpu"].as_str()), ("1536Mi", "500m"));
}

#[test]
fn required_fields_that_arrive_as_null() {
    let (v1, ns) = setup();
    let subject = V1ObjectReference::new().with_namespace(ns.name()).with_kind("Pod").with_name("web");
    let event = CoreV1Event::new().with_metadata(named("e")).with_involved_object(subject);
    v1.create_namespaced_event(ns.name(), event).call().unwrap();
    let events = EventsV1Api::new(&client()).list_namespaced_event(ns.name());
    assert_eq!(events.clone().call_as::<Value>().unwrap()["items"][0].get("eventTime"), Some(&Value::Null));
    assert_eq!(events.call().unwrap().items()[0].event_time(), None);

    let nodes = StorageV1Api::new(&client())
        .list_csi_node()
        .field_selector("metadata.name=localhost")
        .call()
        .unwrap();
    assert_eq!(nodes.items()[0].spec().drivers, None);

    let slice = V1EndpointSlice::new().with_metadata(named("s")).with_address_type("IPv4").with_endpoints([]);
    let slice =
        DiscoveryV1Api::new(&client()).create_namespaced_endpoint_slice(ns.name(), slice).call().unwrap();
    assert!(slice.endpoints().is_empty() && slice.ports().is_empty());
}

#[test]
fn a_lease_time_that_is_a_whole_second_can_be_written_back() {
    let (_, ns) = setup();
    let leases = CoordinationV1Api::new(&client());
    let whole = DateTime::from_timestamp(1_800_000_000, 0).unwrap();
    let fine = DateTime::from_timestamp(1_800_000_000, 123_456_789).unwrap();
    let lease = V1Lease::new()
        .with_metadata(named("a"))
        .with_spec(V1LeaseSpec::new().with_renew_time(whole).with_acquire_time(fine));
    let lease = leases.create_namespaced_lease(ns.name(), lease).call().unwrap();
    let lease = leases.replace_namespaced_lease("a", ns.name(), lease).call().unwrap();
    assert_eq!(lease.spec().renew_time(), Some(whole));
    assert_eq!(lease.spec().acquire_time(), DateTime::from_timestamp(1_800_000_000, 123_456_000));
}

#[test]
fn a_secrets_bytes_survive() {
    let (v1, ns) = setup();
    let bytes: Vec<u8> = (0..=255).collect();
    let secret = V1Secret::new()
        .with_metadata(named("a"))
        .with_data([("bytes", &bytes)])
        .with_string_data([("text", "é")]);
    let stored = v1.create_namespaced_secret(ns.name(), secret).call().unwrap();
    assert_eq!(
        (stored.data()["bytes"].as_bytes(), stored.data()["text"].as_bytes()),
        (&bytes[..], "é".as_bytes())
    );
}

/// Drops nulls, and the `apiVersion` and `kind` that `encoded` has where the server's own JSON has none.
fn comparable(encoded: &Value, original: &Value) -> Value {
    match encoded {
        Value::Object(map) => (map.iter())
            .filter(|(key, value)| {
                !value.is_null()
                    && (original.get(key).is_some() || !["apiVersion", "kind"].contains(&key.as_str()))
            })
            .map(|(key, value)| (key.clone(), comparable(value, &original[key])))
            .collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| comparable(item, &original[index])).collect()
        }
        other => other.clone(),
    }
}

/// Checks one list and returns its items' `apiVersion` and `kind`.
fn round_trip<L: ItemList + serde::Serialize + Default>() -> (String, String)
where
    L::Item: Resource,
{
    let (api_version, plural) = (<L::Item as Resource>::API_VERSION, <L::Item as Resource>::PLURAL);
    let root = if api_version == "v1" { "api" } else { "apis" };
    let text = cluster().kubectl(&["get", "--raw", &format!("/{root}/{api_version}/{plural}")]);
    let original: Value = text.parse().unwrap();
    let encoded = json!(serde_json::from_str::<L>(&text).unwrap());
    assert!(
        comparable(&encoded, &original) == comparable(&original, &original),
        "{api_version} {plural} changed"
    );
    (api_version.into(), <L::Item as Resource>::KIND.into())
}

/// Every kind that the server can list, apart from custom resources.
fn listable_kinds() -> BTreeSet<(String, String)> {
    let groups = ApisApi::new(&client()).get_api_versions().call().unwrap();
    let built_in = groups
        .groups()
        .iter()
        .filter(|group| !group.name().contains('.') || group.name().ends_with(".k8s.io"));
    let paths = built_in
        .flat_map(|group| group.versions())
        .map(|version| format!("/apis/{}", version.group_version()));
    let mut kinds = BTreeSet::new();
    for path in paths.chain(["/api/v1".into()]).filter(|path| !path.contains("/test-")) {
        let list: V1APIResourceList =
            serde_json::from_str(&cluster().kubectl(&["get", "--raw", &path])).unwrap();
        let listable = list.resources().iter().filter(|resource| resource.verbs().contains(&"list".into()));
        kinds.extend(listable.map(|resource| (list.group_version().into(), resource.kind().into())));
    }
    kinds
}

#[test]
#[allow(deprecated)]
fn every_list_that_the_server_offers_encodes_back_to_the_same_json() {
    let (_, ns) = setup();
    let _crd = cluster_tests::Crd::install();
    ns.run_pod("web", "sleep 600");
    cluster().try_kubectl(&["-n", ns.name(), "create", "-f", "-"], include_bytes!("samples.yaml")).unwrap();
    macro_rules! checked {
        ($($list:ty)*) => { BTreeSet::from([$(round_trip::<$list>()),*]) };
    }
    let checked = checked! {
        CoreV1EventList EventsV1EventList V1APIServiceList V1CSIDriverList V1CSINodeList
        V1CSIStorageCapacityList V1CertificateSigningRequestList V1ClusterRoleBindingList V1ClusterRoleList
        V1ComponentStatusList V1ConfigMapList V1ControllerRevisionList V1CronJobList
        V1CustomResourceDefinitionList V1DaemonSetList V1DeploymentList V1DeviceClassList V1EndpointSliceList
        V1EndpointsList V1FlowSchemaList V1HorizontalPodAutoscalerList V1IPAddressList V1IngressClassList
        V1IngressList V1JobList V1LeaseList V1LimitRangeList V1MutatingWebhookConfigurationList
        V1NamespaceList V1NetworkPolicyList V1NodeList V1PersistentVolumeClaimList V1PersistentVolumeList
        V1PodDisruptionBudgetList V1PodList V1PodTemplateList V1PriorityClassList
        V1PriorityLevelConfigurationList V1ReplicaSetList V1ReplicationControllerList V1ResourceClaimList
        V1ResourceClaimTemplateList V1ResourceQuotaList V1ResourceSliceList V1RoleBindingList V1RoleList
        V1RuntimeClassList V1SecretList V1ServiceAccountList V1ServiceCIDRList V1ServiceList V1StatefulSetList
        V1StorageClassList V1ValidatingAdmissionPolicyBindingList V1ValidatingAdmissionPolicyList
        V1ValidatingWebhookConfigurationList V1VolumeAttachmentList V1VolumeAttributesClassList
        V1alpha1MutatingAdmissionPolicyBindingList V1alpha1MutatingAdmissionPolicyList
        V1alpha1StorageVersionList V1alpha1VolumeAttributesClassList V1alpha2LeaseCandidateList
        V1alpha3DeviceTaintRuleList V1beta1DeviceClassList V1beta1IPAddressList V1beta1LeaseCandidateList
        V1beta1MutatingAdmissionPolicyBindingList V1beta1MutatingAdmissionPolicyList V1beta1ResourceClaimList
        V1beta1ResourceClaimTemplateList V1beta1ResourceSliceList V1beta1ServiceCIDRList
        V1beta1VolumeAttributesClassList V1beta2DeviceClassList V1beta2ResourceClaimList
        V1beta2ResourceClaimTemplateList V1beta2ResourceSliceList V2HorizontalPodAutoscalerList
    };
    assert_eq!(checked, listable_kinds());
}

#[test]
fn nulls_in_maps_and_spare_bits_mean_what_they_mean_to_the_server() {
    let (v1, ns) = setup();
    let manifest = json!({
        "metadata": {"name": "m", "labels": {"a": null}, "annotations": {"b": null}},
        "data": {"k": null}, "binaryData": {"spare": "aGl=", "none": null},
    });
    let model: V1ConfigMap = serde_json::from_value(manifest.clone()).unwrap();
    let [from_value, from_model] = [manifest, json!(model)].map(|body| {
        let stored = v1.create_namespaced_config_map(ns.name(), body).dry_run("All").call().unwrap();
        json!([
            stored.metadata().labels(),
            stored.metadata().annotations(),
            stored.data(),
            stored.binary_data()
        ])
    });
    assert_eq!(from_model, from_value);
    assert_eq!(from_model, json!([{"a": ""}, {"b": ""}, {"k": ""}, {"none": "", "spare": "aGk="}]));
}

#[test]
fn a_time_past_the_year_9999_does_not_fail_a_list() {
    // Apart, as a model writes such a time in another form than the server, which the other tests would see.
    let plane = ControlPlane::start();
    let (v1, ns) = (CoreV1Api::new(&plane.client()), Namespace::create_in(&plane));
    let event = json!({
        "metadata": {"name": "far"}, "involvedObject": {"namespace": ns.name()},
        "firstTimestamp": "9999-12-31T23:59:59-01:00", "lastTimestamp": "0000-01-01T00:00:00+01:00",
    });
    v1.create_namespaced_event(ns.name(), event.clone()).call().unwrap();
    let listed = v1.list_namespaced_event(ns.name()).call().unwrap().into_iter().next().unwrap();
    let time = |key: &str| DateTime::parse_from_rfc3339(event[key].as_str().unwrap()).unwrap().to_utc();
    assert_eq!(listed.first_timestamp(), Some(time("firstTimestamp")));
    assert_eq!(listed.last_timestamp(), Some(time("lastTimestamp")));
    let written = v1.replace_namespaced_event("far", ns.name(), &listed).call().unwrap();
    assert_eq!(written.first_timestamp(), listed.first_timestamp());
}

#[test]
fn a_whole_minimum_stays_whole() {
    let mut definition = Crd::definition(&Crd::unique_group(), "Cluster");
    let schema = "/spec/versions/0/schema/openAPIV3Schema";
    let properties = json!({"size": {"type": "number", "minimum": 1, "maximum": 2.5}});
    definition.pointer_mut(schema).unwrap()["properties"] = properties.clone();
    let create = ApiextensionsV1Api::new(&client()).create_custom_resource_definition(definition);
    assert_eq!(
        json!(create.dry_run("All").call().unwrap()).pointer(schema).unwrap()["properties"],
        properties
    );
}

#[test]
fn a_table_is_no_list_unless_it_was_asked_for() {
    const TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io";
    let list = CoreV1Api::new(&client()).list_namespace().header("Accept", TABLE);
    assert_eq!(list.clone().call_as::<Value>().unwrap()["kind"], "Table");
    for error in [list.clone().call().unwrap_err(), list.iter().next().unwrap().unwrap_err()] {
        assert!(error.to_string().contains("it is a Table"), "{error}");
    }
}
