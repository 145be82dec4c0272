use std::{fs, path::Path};

use cluster_tests::ControlPlane;
use kubernetes::{
    chrono::{DateTime, Utc},
    client::*,
    crd::{self, Definition},
    dynamic::Resources,
    json,
    schemars::{self, JsonSchema},
};
use serde::{Deserialize, Serialize};

use crate::{generated, repository};

/// What to sell.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = crd::rule("self.replicas <= 10", "too many replicas"))]
struct ShopSpec {
    /// How many pods serve it.
    #[serde(default = "one")]
    replicas: u16,
    #[schemars(transform = crd::rule("self == oldSelf", "the currency cannot change"))]
    currency: String,
    tier: Option<Tier>,
    opens_at: Option<DateTime<Utc>>,
    resources: Option<V1ResourceRequirements>,
    template: Option<V1PodTemplateSpec>,
    port: Option<IntOrString>,
    storage: Option<Quantity>,
}

fn one() -> u16 {
    1
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
enum Tier {
    /// Costs nothing.
    Free,
    Paid,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
struct ShopStatus {
    replicas: u16,
    selector: String,
    #[schemars(transform = crd::list_map(&["type"]))]
    conditions: Vec<V1Condition>,
}

kubernetes::custom_resource! {
    /// A web shop.
    #[kind("rust.example.com/v1", "Shop", "shops", Namespaced)]
    struct Shop { spec: ShopSpec, status: ShopStatus }
}

fn definition() -> Definition {
    Definition::of::<Shop>()
        .short_names(["shp"])
        .categories(["retail"])
        .column("Replicas", ".spec.replicas")
        .column("Ready", ".status.conditions[?(@.type==\"Ready\")].status")
        .scale(".spec.replicas", ".status.replicas")
        .label_selector_path(".status.selector")
        .rule("self.metadata.name != 'closed'", "pick another name")
}

fn spec() -> ShopSpec {
    ShopSpec { replicas: 2, currency: "EUR".into(), ..ShopSpec::default() }
}

#[test]
fn an_installed_kind_has_its_subresources_columns_names_and_rules() {
    let plane = ControlPlane::shared();
    let client = plane.client();
    let installed = definition().install(&client).call().unwrap();
    let shops = Resources::<Shop>::new(&client);
    shops.create(Shop::new("web", spec())).field_validation("Strict").call().unwrap();
    let again = definition().install(&client).call().unwrap();
    assert_eq!(again.metadata().generation(), installed.metadata().generation());

    for condition in ["Ready", "Stocked"] {
        let status = json!({"conditions": [{"type": condition, "status": "True"}]});
        let body = json!({"metadata": {"name": "web"}, "status": status});
        shops.apply_status(body).field_manager(condition).call().unwrap();
    }
    plane.kubectl(&["scale", "shp/web", "--replicas=3"]);
    let shop = shops.read("web").call().unwrap();
    assert_eq!((shop.spec.replicas, shop.status.unwrap().conditions.len()), (3, 2));
    let table = plane.kubectl(&["get", "retail", "--field-selector=metadata.name=web"]);
    assert_eq!(
        table.split_whitespace().collect::<Vec<_>>(),
        ["NAME", "REPLICAS", "READY", "web", "3", "True"]
    );
    let explained = plane.kubectl_json(&["get", "crd", "shops.rust.example.com"]).to_string();
    assert!(
        ["A web shop.", "How many pods serve it.", "`Free`: Costs nothing."]
            .iter()
            .all(|it| explained.contains(it))
    );

    let refusal = |patch| shops.patch("web", json!({"spec": patch})).call().unwrap_err().to_string();
    assert!(refusal(json!({"replicas": 11})).contains("too many replicas"));
    assert!(refusal(json!({"currency": "USD"})).contains("the currency cannot change"));
    assert!(refusal(json!({"storage": "lots"})).contains("spec.storage"));
    assert!(
        shops
            .create(Shop::new("closed", spec()))
            .call()
            .unwrap_err()
            .to_string()
            .contains("pick another name")
    );
    // Server-side apply prunes no null, so each `None` must be allowed.
    assert_eq!(shops.apply(Shop::new("applied", spec())).call().unwrap().spec, spec());
}

#[test]
fn a_name_that_another_kind_has_fails_the_install() {
    kubernetes::custom_resource! {
        #[kind("clash.example.com/v1", "First", "firsts", Cluster)]
        struct First { spec: String }
    }
    kubernetes::custom_resource! {
        #[kind("clash.example.com/v1", "Second", "seconds", Cluster)]
        struct Second { spec: String }
    }
    let plane = ControlPlane::shared();
    Definition::of::<First>().short_names(["same"]).install(&plane.client()).call().unwrap();
    let error = Definition::of::<Second>().short_names(["same"]).install(&plane.client()).call().unwrap_err();
    assert!(!error.is_timeout() && error.to_string().contains("\"same\" is already in use"), "{error}");
}

#[test]
fn there_and_back() {
    let plane = ControlPlane::shared();
    let client = plane.client();
    let module =
        kubernetes_codegen::generate(&[json!(definition().install(&client).call().unwrap())]).unwrap();
    let fresh = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shop.rs");
    fs::write(&fresh, &module).unwrap();
    let kept = fs::read_to_string(repository("tests/cluster/tests/custom/generated/shop.rs")).unwrap();
    assert!(module == kept, "generated/shop.rs differs from {}", fresh.display());

    let container = V1Container::new().with_name("web").with_image("nginx");
    let mut sent = ShopSpec {
        tier: Some(Tier::Paid),
        opens_at: Some("2030-01-02T03:04:05.678Z".parse().unwrap()),
        resources: Some(V1ResourceRequirements::new().with_limits([("cpu", "500m")])),
        template: Some(V1PodTemplateSpec::new().with_spec(V1PodSpec::new().with_containers([container]))),
        port: Some("http".into()),
        ..spec()
    };
    Resources::<Shop>::new(&client).create(Shop::new("back", sent.clone())).call().unwrap();

    let models = Resources::<generated::Shop>::new(&client);
    let mut model = models.read("back").call().unwrap();
    let template: &V1PodTemplateSpec = model.spec().template();
    assert_eq!((template.spec().containers()[0].image(), model.spec().tier()), ("nginx", "Paid"));
    model.spec_mut().storage = Some("1Gi".into());
    models.replace("back", model).call().unwrap();

    sent.storage = Some("1Gi".into());
    assert_eq!(Resources::<Shop>::new(&client).read("back").call().unwrap().spec, sent);
}
