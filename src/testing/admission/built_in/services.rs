//! Services: their rules, and their cluster IPs and node ports.

use std::{
    collections::{HashMap, HashSet},
    net::{IpAddr, Ipv4Addr},
    ops::RangeInclusive,
};

use serde_json::{Value, json};

use super::{defaults::fill_from, place::Place, rules::Rule};
use crate::testing::{
    failure::{Failure, Outcome},
    json::{Json, items_mut},
    store::{Store, key_of},
};

/// 10.96.0.0/16, less its ends and the first address, which is the API server's own.
const CLUSTER_IPS: RangeInclusive<i64> = 0x0a60_0002..=0x0a60_fffe;
const NODE_PORTS: RangeInclusive<i64> = 30000..=32767;

fn has_node_ports(spec: &Value) -> bool {
    spec["type"] == "NodePort" || spec["type"] == "LoadBalancer"
}

fn has_health_check(spec: &Value) -> bool {
    spec["type"] == "LoadBalancer" && spec["externalTrafficPolicy"] == "Local"
}

/// Whether it can be reached from outside the cluster.
pub fn is_external(spec: &Value) -> bool {
    has_node_ports(spec) || (spec["type"] == "ClusterIP" && spec.has("/externalIPs"))
}

pub fn check(model: &str, spec: &Place) {
    if model != "V1ServiceSpec" {
        return;
    }
    let (ports, is_headless) = (spec.field("ports"), spec.value["clusterIP"] == "None");
    if spec.value["type"] == "ExternalName" {
        let name = spec.field("externalName");
        name.require();
        Rule::EmptyOr(&Rule::Subdomain).check(&name.showing(&name.text().trim_end_matches('.').into()));
        spec.field("clusterIPs").forbid("may not be set for ExternalName services");
    } else if !is_headless {
        ports.require();
    }
    for address in spec.field("clusterIPs").items() {
        if address.value != "None" {
            Rule::Ip.check(&address);
        } else if has_node_ports(spec.value) {
            address.invalid("may not be set to 'None' for NodePort and LoadBalancer services");
        }
    }
    let (mut served, mut exposed) = (HashSet::new(), HashSet::new());
    for port in ports.items() {
        let (node_port, protocol) = (port.field("nodePort"), &port.value["protocol"]);
        if ports.value.items("").len() > 1 {
            port.field("name").require();
        }
        if !served.insert((&port.value["port"], protocol)) {
            port.showing(&port.value["port"]).duplicate();
        }
        if spec.value["type"] == "ClusterIP" {
            node_port.forbid("may not be used when `type` is 'ClusterIP'");
        } else if node_port.is_set() && !exposed.insert((node_port.value, protocol)) {
            node_port.duplicate();
        }
    }
    if !is_external(spec.value) && spec.has("externalTrafficPolicy") {
        spec.field("externalTrafficPolicy").invalid("may only be set for externally-accessible services");
    }
    if spec.value["type"] != "LoadBalancer" {
        for name in ["allocateLoadBalancerNodePorts", "loadBalancerClass", "loadBalancerSourceRanges"] {
            spec.field(name).forbid("may only be used when `type` is 'LoadBalancer'");
        }
    }
}

/// Gives a Service what it needs and lacks, and keeps what it was given before.
pub fn allocate(store: &Store, old: Option<&Value>, service: &mut Value) -> Outcome<()> {
    let (key, name) = (key_of(service), service.text("/metadata/name").to_owned());
    let others: Vec<_> =
        store.objects("services").filter(|it| key_of(it) != key).map(|it| &it["spec"]).collect();
    let (old, spec) = (old.map_or(&Value::Null, |old| &old["spec"]), &mut service["spec"]);
    carry_over(old, spec);
    let refuse = |(field, fault): (String, String)| Failure::invalid("Service", &name, &field, fault);
    allocate_address(&others, old, spec).and_then(|()| allocate_ports(&others, spec)).map_err(refuse)
}

/// An update need not repeat what was allocated, nor take out what its new type has no use for.
fn carry_over(old: &Value, spec: &mut Value) {
    let follow = |spec: &mut Value, fields: &str, is_needed: fn(&Value) -> bool| {
        for field in fields.split(' ').filter(|_| !old.is_null() && is_needed(old)) {
            if is_needed(spec) && !spec.has(field) {
                spec.copy(field, old);
            } else if !is_needed(spec) && spec.at(field) == old.at(field) {
                spec.remove(field);
            }
        }
    };
    let addressing = "/clusterIP /clusterIPs /internalTrafficPolicy /ipFamilies /ipFamilyPolicy";
    follow(spec, addressing, |spec| spec["type"] != "ExternalName");
    follow(spec, "/externalTrafficPolicy", is_external);
    follow(spec, "/allocateLoadBalancerNodePorts /loadBalancerClass", |spec| spec["type"] == "LoadBalancer");
    follow(spec, "/healthCheckNodePort", has_health_check);

    let before: HashMap<_, _> = old.items("/ports").iter().map(|port| (&port["name"], port)).collect();
    let given: HashSet<_> = node_ports(spec).collect();
    let (keeps_ports, had): (_, HashSet<_>) = (has_node_ports(spec), node_ports(old).collect());
    for port in items_mut(spec, "/ports").filter(|_| has_node_ports(old)) {
        if !keeps_ports && given.is_subset(&had) {
            port.remove("/nodePort");
        } else if keeps_ports
            && !port.has("/nodePort")
            && let Some(&same) = before.get(&port["name"])
            && !given.contains(&same.number("/nodePort"))
        {
            port.copy("/nodePort", same);
        }
    }
}

/// A field, and what is wrong with it.
type Refusal = (String, String);

fn allocate_address(others: &[&Value], old: &Value, spec: &mut Value) -> Result<(), Refusal> {
    if spec["type"] == "ExternalName" {
        fill_from(spec, json!({"clusterIPs": spec.get("clusterIP").map(|address| [address])}));
        return Ok(());
    }
    let refusal = |why: &str| ("spec.clusterIPs".to_owned(), format!("Invalid value: {why}"));
    let as_number =
        |spec: &Value| spec.text("/clusterIP").parse().ok().map(|ip: Ipv4Addr| ip.to_bits().into());
    let taken: HashSet<i64> = others.iter().filter_map(|other| as_number(other)).collect();
    let wanted = spec.text("/clusterIP");
    if wanted.is_empty() && !spec.has("/clusterIPs") {
        let free = pick(CLUSTER_IPS, &taken).ok_or_else(|| refusal("no cluster IP is left"))?;
        spec.set("/clusterIP", Ipv4Addr::from_bits(free as u32).to_string());
    } else if wanted.is_empty() {
        return Err(refusal("must be empty when `clusterIP` is not specified"));
    } else if !old.has("/clusterIP") && wanted.parse::<IpAddr>().is_ok() {
        match as_number(spec).filter(|address| CLUSTER_IPS.contains(address)) {
            None => return Err(refusal(&format!("failed to allocate IP {wanted}: not in 10.96.0.0/16"))),
            Some(address) if taken.contains(&address) => {
                return Err(refusal(&format!(
                    "failed to allocate IP {wanted}: provided IP is already allocated"
                )));
            }
            Some(_) => {}
        }
    }
    spec.set("/clusterIPs", json!([spec["clusterIP"]]));
    // Such a Service only names addresses that someone else supplies, of either family.
    let is_any_family = spec["clusterIP"] == "None" && !spec.has("/selector");
    fill_from(
        spec,
        json!({"ipFamilyPolicy": if is_any_family { "RequireDualStack" } else { "SingleStack" }}),
    );
    let is_dual = is_any_family && spec["ipFamilyPolicy"] != "SingleStack";
    fill_from(spec, json!({"ipFamilies": if is_dual { &["IPv4", "IPv6"][..] } else { &["IPv4"] }}));
    Ok(())
}

fn node_ports(spec: &Value) -> impl Iterator<Item = i64> {
    spec.items("/ports").iter().filter_map(|port| port["nodePort"].as_i64())
}

fn allocate_ports(others: &[&Value], spec: &mut Value) -> Result<(), Refusal> {
    if !has_node_ports(spec) {
        return Ok(());
    }
    let held = |spec| node_ports(spec).chain(spec["healthCheckNodePort"].as_i64());
    let foreign: HashSet<_> = others.iter().flat_map(|other| held(other)).collect();
    let mut taken: HashSet<_> = foreign.iter().copied().chain(node_ports(spec)).collect();
    let mut settle = |holder: &mut Value, pointer: &str, field: String, is_wanted: bool| {
        let fault = match holder.at(pointer).as_i64() {
            Some(port) if !NODE_PORTS.contains(&port) => {
                format!(
                    "{port}: provided port is not in the valid range. The range of valid ports is 30000-32767"
                )
            }
            Some(port) if foreign.contains(&port) => format!("{port}: provided port is already allocated"),
            None if is_wanted => match pick(NODE_PORTS, &taken) {
                Some(port) => {
                    taken.insert(port);
                    holder.set(pointer, port);
                    return Ok(());
                }
                None => "no node port is left".into(),
            },
            _ => return Ok(()),
        };
        Err((field, format!("Invalid value: {fault}")))
    };
    let is_wanted = spec["allocateLoadBalancerNodePorts"] != false;
    for (index, port) in items_mut(spec, "/ports").enumerate() {
        settle(port, "/nodePort", format!("spec.ports[{index}].nodePort"), is_wanted)?;
    }
    let is_wanted = has_health_check(spec);
    settle(spec, "/healthCheckNodePort", "spec.healthCheckNodePort".into(), is_wanted)
}

/// At random, as the server does. It leaves the lowest 256 to those who ask for one, while it can.
fn pick(range: RangeInclusive<i64>, taken: &HashSet<i64>) -> Option<i64> {
    let start = fastrand::i64(range.start() + 256..=*range.end());
    (start..=*range.end()).chain((*range.start()..start).rev()).find(|number| !taken.contains(number))
}
