//! Looks kinds up at run time, and works on their objects as JSON.

mod common;

use std::time::Duration;

use kubernetes::{Result, dynamic::DynamicClient, json};

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let dynamic = DynamicClient::new(client);

        // By the names in a manifest.
        let services = dynamic.resource("v1", "Service")?.in_namespace(namespace);
        services.create(json!({"metadata": {"name": "web"}, "spec": {"ports": [{"port": 80}]}})).call()?;
        services.patch("web", json!({"spec": {"selector": {"app": "web"}}})).call()?;
        let service = services.read("web").request_timeout(Duration::from_secs(30)).call()?;
        println!("web selects {}", service["spec"]["selector"]);

        // By any name that kubectl takes.
        for name in ["svc", "deployments.apps", "Node"] {
            let objects = dynamic.find(name)?.in_namespace(namespace);
            let names = objects.list().metadata_only().call()?;
            let names: Vec<_> = names.items().iter().map(|object| object.metadata().name()).collect();
            println!("{name} is {}: {names:?}", objects.api_resource().kind);
        }

        // `Accept` chooses the form of the reply. This one is the table that kubectl prints.
        let as_table = services.list().header("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1");
        println!("as a table: {}", as_table.call_as::<kubernetes::Value>()?["rows"][0]["cells"]);

        services.delete("web").call()?;
        println!("web exists: {}", services.read("web").call_optional()?.is_some());
        Ok(())
    })
}
