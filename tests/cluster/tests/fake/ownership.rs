//! Seeded random writes by several managers leave the same objects, owners and conflicts.

use std::collections::BTreeSet;

use cluster_tests::{ControlPlane, eventually};
use fastrand::Rng;
use kubernetes::{Value, json};

use crate::{
    admission::{Pair, comparable, difference},
    wire::*,
};

const SEEDS: u64 = 2;
const STEPS: usize = 250;

fn definition() -> Value {
    let text = json!({"type": "string"});
    let map =
        |map_type| json!({"type": "object", "additionalProperties": text, "x-kubernetes-map-type": map_type});
    let list = |list_type| json!({"type": "array", "items": text, "x-kubernetes-list-type": list_type});
    let fields = json!({"type": "object", "nullable": true, "properties": {
        "size": {"type": "string", "default": "1"},
        "granular": map("granular"),
        "atomic": map("atomic"),
        "set": list("set"),
        "list": list("atomic"),
        "open": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        "keyed": {
            "type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name", "zone"],
            "items": {"type": "object", "required": ["name"], "properties": {
                "name": text, "zone": {"type": "string", "default": "1"}, "value": text,
            }},
        },
    }});
    let schema = json!({"type": "object", "properties": {"spec": fields, "status": fields}});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "gadgets.owned.example.com"}, "spec": {
        "group": "owned.example.com", "scope": "Namespaced", "names": {"kind": "Gadget", "plural": "gadgets"},
        "versions": [{
            "name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
            "schema": {"openAPIV3Schema": schema},
        }],
    }})
}

struct Maker(Rng);

impl Maker {
    fn pick(&mut self, choices: &'static str) -> &'static str {
        self.0.choice(choices.split(' ').collect::<Vec<_>>()).unwrap()
    }

    fn text(&mut self) -> Value {
        self.pick("1 1 2").into()
    }

    /// Some of `names`, in any order.
    fn list(&mut self, names: &'static str, mut item: impl FnMut(&mut Self, &str) -> Value) -> Value {
        let mut names: Vec<_> = names.split(' ').collect();
        self.0.shuffle(&mut names);
        names[..self.0.usize(1..3)].iter().map(|name| item(self, name)).collect()
    }

    fn map(&mut self) -> Value {
        (0..2).map(|_| (self.pick("a b c"), self.text())).collect()
    }

    /// `always`, and about half the fields of `sometimes`.
    fn some(&mut self, mut always: Value, sometimes: Value) -> Value {
        let fields = sometimes.as_object().unwrap().iter().filter(|_| self.0.bool());
        fields.for_each(|(name, field)| always[name] = field.clone());
        always
    }

    fn ports(&mut self, key: &'static str) -> Value {
        self.list("tcp-1 udp-1 tcp-2", |maker, name| {
            let port = json!({"name": name, key: name[4..].parse::<u8>().unwrap()});
            let protocol = json!({"protocol": name[..3].to_uppercase()});
            let mut port = maker.some(port, protocol);
            if name.starts_with("udp") {
                port["protocol"] = "UDP".into();
            }
            port
        })
    }

    fn container(&mut self, name: &str) -> Value {
        let sometimes = json!({
            "args": [self.text()],
            "env": self.list("A B C", |maker, name| json!({"name": name, "value": maker.text()})),
            "ports": self.ports("containerPort"),
            "resources": {"limits": {"cpu": self.text()}},
        });
        let always = json!({"name": name, "image": self.text()});
        self.some(always, sometimes)
    }

    fn gadget(&mut self) -> Value {
        let keyed = self.list("a b c", |maker, name| {
            let sometimes = json!({"zone": "1", "value": maker.text()});
            maker.some(json!({"name": name}), sometimes)
        });
        let sometimes = json!({
            "size": self.text(), "granular": self.map(), "atomic": self.map(), "list": [self.text()],
            "set": self.list("a b c", |_, name| name.into()), "open": {"inner": self.map()}, "keyed": keyed,
        });
        self.some(json!({}), sometimes)
    }

    fn object(&mut self, api_version: &str, kind: &str) -> Value {
        let sometimes =
            json!({"labels": self.map(), "finalizers": self.list("x.io/a x.io/b", |_, name| name.into())});
        let metadata = self.some(json!({"name": "a"}), sometimes);
        let (always, sometimes) = match kind {
            "ConfigMap" => (json!({}), json!({"data": self.map()})),
            "Service" => {
                let sometimes = json!({"selector": self.map(), "type": self.pick("ClusterIP NodePort")});
                let always = json!({"ports": self.ports("port")});
                (json!({"spec": self.some(always, sometimes)}), json!({}))
            }
            "Deployment" => {
                let containers = json!({"containers": self.list("a b c", Self::container)});
                let sometimes =
                    json!({"nodeSelector": self.map(), "securityContext": {"runAsUser": self.0.u8(1..3)}});
                let template =
                    json!({"metadata": {"labels": {"app": "a"}}, "spec": self.some(containers, sometimes)});
                let always = json!({"selector": {"matchLabels": {"app": "a"}}, "template": template});
                let sometimes =
                    json!({"replicas": self.0.u8(1..3), "strategy": {"rollingUpdate": {"maxSurge": 2}}});
                let conditions =
                    self.list("A B", |maker, name| json!({"type": name, "status": maker.text()}));
                (json!({"spec": self.some(always, sometimes)}), json!({"status": {"conditions": conditions}}))
            }
            _ => (json!({}), json!({"spec": self.gadget(), "status": self.gadget()})),
        };
        let mut object = self.some(always, sometimes);
        (object["apiVersion"], object["kind"], object["metadata"]) =
            (api_version.into(), kind.into(), metadata);
        object
    }
}

/// Without the order of managers and causes, and without versions: on the real server these go by the clock.
fn essence(answer: &Answer) -> Value {
    match answer.code {
        ..300 => {
            let mut object = comparable(&answer.body);
            let entries = object["metadata"]["managedFields"].as_array().into_iter().flatten();
            let named = entries.map(|it| {
                (format!("[{} {} {}]", it["manager"], it["operation"], it["subresource"]), it.clone())
            });
            object["metadata"]["managedFields"] = named.collect();
            json!({"code": answer.code, "object": object, "generation": answer.body["metadata"]["generation"]})
        }
        // Through `scale`, the real server names every manager with that version.
        409 => {
            let causes = answer.body["details"]["causes"].as_array().into_iter().flatten();
            json!({"code": 409, "causes": causes.map(|it| it.to_string().replace("autoscaling/v1", "apps/v1")).collect::<BTreeSet<_>>()})
        }
        code => json!({"code": code}),
    }
}

fn compare(pair: &Pair, api_version: &str, kind: &str, seed: u64) {
    let (mut maker, namespace) = (Maker(Rng::with_seed(seed)), format!("owned-{seed}"));
    pair.create_namespace(&namespace);
    let collections = pair.collections(&maker.object(api_version, kind), &namespace).unwrap();
    let (mut conflicts, mut history) = (0, Vec::new());
    for step in 0..STEPS {
        // A new object now and then, so that not every field ends up shared.
        let (name, manager) = (format!("step-{}", step / 10), maker.pick("one two three"));
        let verb = maker.pick("apply apply apply force force merge put create");
        let target = match (kind, maker.0.u8(..8)) {
            ("Deployment" | "Gadget", 0) if verb != "create" => "/status",
            ("Deployment", 1) if verb != "create" => "/scale",
            _ => "",
        };
        let mut body = maker.object(api_version, kind);
        if target == "/scale" {
            // Always a new size: after a scale to the same one, the real server lists an owner twice.
            body = json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {"replicas": 10 + step}});
        } else if target == "/status" && verb != "apply" && verb != "force" {
            // The real server would note a change to the metadata that it then drops.
            body["metadata"] = json!({});
        }
        body["metadata"]["name"] = name.as_str().into();
        history.truncate(step % 10);
        history.push(format!("{manager}: {verb} {target} {body}"));
        let path = format!("{name}{target}");
        let answers = collections.each_ref().map(|collection| {
            let (at, mut body) = (collection.with("fieldManager", manager), body.clone());
            let answer = match verb {
                "apply" => at.patch(&path, APPLY, body),
                "force" => at.with("force", "true").patch(&path, APPLY, body),
                "merge" => at.patch(&path, MERGE, body),
                "create" => at.create(body),
                _ => {
                    let current = at.get(&name).body["metadata"].take();
                    body["metadata"]["resourceVersion"] = current["resourceVersion"].clone();
                    if target == "/status" && current["name"].is_string() {
                        body["metadata"] = current;
                    }
                    at.put(&path, body)
                }
            };

            let outcome =
                if target == "/scale" && answer.code < 300 { json!(answer.code) } else { essence(&answer) };
            (json!({"answer": outcome, "stored": essence(&at.get(&name))}), answer)
        });
        conflicts += usize::from(answers[0].1.body["reason"] == "Conflict");
        if let Some(how) = difference(&answers[0].0, &answers[1].0) {
            let [real, fake] = answers.map(|(_, answer)| answer.body["message"].clone());
            panic!("{kind}, seed {seed}, step {step}: {how}\n{real}\n{fake}\n{}", history.join("\n"));
        }
    }
    assert!(conflicts > 5, "too few conflicts over {kind} for a fair comparison");
}

fn compare_kind(api_version: &str, kind: &str) {
    let plane = ControlPlane::shared();
    let pair = Pair::with(plane.client());
    if kind == "Gadget" {
        pair.collections(&definition(), "").unwrap().iter().for_each(|at| drop(at.create(definition()).ok()));
        let gadget = json!({"apiVersion": api_version, "kind": kind});
        eventually("the kind to be served", || {
            pair.collections(&gadget, "default").is_some_and(|at| at[0].list().code == 200)
        });
    }
    (0..SEEDS).for_each(|seed| compare(&pair, api_version, kind, seed));
}

#[test]
fn of_a_config_map() {
    compare_kind("v1", "ConfigMap");
}

#[test]
fn of_a_service() {
    compare_kind("v1", "Service");
}

#[test]
fn of_a_deployment_with_its_status_and_scale() {
    compare_kind("apps/v1", "Deployment");
}

#[test]
fn of_a_custom_object_with_its_status() {
    compare_kind("owned.example.com/v1", "Gadget");
}
