//! The columns of services, ingresses and their like.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    column::{Cell::*, *},
    workloads::selector_at,
};
use crate::testing::json::Json;

/// A cell shows this many hosts, ports or addresses.
const MAX_SHOWN: usize = 3;

pub const KINDS: Kinds = &[
    (
        "Service",
        &[
            NAME,
            column("Type", TextOr("/spec/type", "ClusterIP")),
            column("Cluster-IP", TextOr("/spec/clusterIP", NONE)),
            column("External-IP", Written(external_addresses)),
            column("Port(s)", Written(service_ports)),
            AGE,
            column("Selector", Labels("/spec/selector")).wide(),
        ],
    ),
    ("Endpoints", &[NAME, column("Endpoints", Written(endpoints)), AGE]),
    (
        "EndpointSlice",
        &[
            NAME,
            column("AddressType", Text("/addressType")),
            column("Ports", Written(|slice| some_of(slice.items("/ports").iter().map(slice_port), UNSET))),
            column(
                "Endpoints",
                Written(|slice| {
                    some_of(slice.items("/endpoints").iter().flat_map(|it| it.texts("/addresses")), UNSET)
                }),
            ),
            AGE,
        ],
    ),
    (
        "Ingress",
        &[
            NAME,
            column("Class", TextOr("/spec/ingressClassName", NONE)),
            column("Hosts", Written(hosts)),
            column("Address", Written(|ingress| balancer_addresses(ingress).join(","))),
            column(
                "Ports",
                Written(|ingress| if ingress.has("/spec/tls") { "80, 443" } else { "80" }.into()),
            ),
            AGE,
        ],
    ),
    (
        "NetworkPolicy",
        &[NAME, column("Pod-Selector", Written(|policy| selector_at(policy, "/spec/podSelector"))), AGE],
    ),
];

fn some_of(all: impl Iterator<Item = String>, absent: &str) -> String {
    let all: Vec<_> = all.collect();
    or(&abridged(&all[..all.len().min(MAX_SHOWN)], all.len(), ","), absent)
}

fn balancer_addresses(object: &Value) -> Vec<String> {
    let addresses =
        object.items("/status/loadBalancer/ingress").iter().map(|it| first_of(it, &["/ip", "/hostname"]));
    addresses
        .filter(|address| !address.is_empty())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(String::from)
        .collect()
}

fn external_addresses(service: &Value) -> String {
    let given = service.texts("/spec/externalIPs");
    match service.text("/spec/type") {
        "ExternalName" => service.text("/spec/externalName").into(),
        "LoadBalancer" => or(&[balancer_addresses(service), given].concat().join(","), "<pending>"),
        _ => or(&given.join(","), NONE),
    }
}

fn service_ports(service: &Value) -> String {
    let ports = service.items("/spec/ports").iter().map(|port| {
        let (number, protocol) = (port.number("/port"), or(port.text("/protocol"), "TCP"));
        match port.number("/nodePort") {
            0 => format!("{number}/{protocol}"),
            node_port => format!("{number}:{node_port}/{protocol}"),
        }
    });
    or(&ports.collect::<Vec<_>>().join(","), NONE)
}

/// Each ready address with each port. They are counted, not listed, since the two multiply.
fn endpoints(endpoints: &Value) -> String {
    let (mut shown, mut total) = (Vec::new(), 0);
    for subset in endpoints.items("/subsets") {
        let (addresses, ports) = (each(subset.items("/addresses"), "/ip"), subset.items("/ports"));
        total += addresses.len() * ports.len().max(1);
        let with_port = |port: &Value| {
            let port = port.number("/port");
            addresses.iter().map(move |ip| {
                if ip.contains(':') { format!("[{ip}]:{port}") } else { format!("{ip}:{port}") }
            })
        };
        let bare = addresses.iter().filter(|_| ports.is_empty()).map(ToString::to_string);
        shown.extend(bare.chain(ports.iter().flat_map(with_port)).take(MAX_SHOWN - shown.len()));
    }
    if endpoints.has("/subsets") { abridged(&shown, total, ",") } else { NONE.into() }
}

fn slice_port(port: &Value) -> String {
    port["port"].as_i64().map_or_else(|| port.text("/name").into(), |number| number.to_string())
}

/// Rules without a host count among the rest.
fn hosts(ingress: &Value) -> String {
    let hosts = each(ingress.items("/spec/rules"), "/host");
    let shown: Vec<_> =
        hosts.iter().filter(|host| !host.is_empty()).take(MAX_SHOWN).map(ToString::to_string).collect();
    or(&abridged(&shown, if shown.len() == MAX_SHOWN { hosts.len() } else { 0 }, ","), "*")
}
