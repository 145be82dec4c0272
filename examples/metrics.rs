//! Prints what each node, and each pod of the context's namespace, uses. The cluster needs a metrics server.

use kubernetes::{Result, client::*, config, rust_decimal::Decimal, utils};

fn main() -> Result<()> {
    let client = ApiClient::new(config::load_config()?)?;

    for node in utils::get_nodes_metrics(&client).call()? {
        let usage = |resource| node.usage().get(resource).and_then(Quantity::value);
        println!(
            "node {} {} {}",
            node.metadata().name(),
            show(usage("cpu"), "m")?,
            show(usage("memory"), "Mi")?
        );
    }
    for pod in utils::get_pods_metrics(&client, client.default_namespace()).call()? {
        println!(
            "pod {} {} {}",
            pod.metadata().name(),
            show(pod.total("cpu"), "m")?,
            show(pod.total("memory"), "Mi")?
        );
    }
    Ok(())
}

/// In whole units.
fn show(amount: Option<Decimal>, unit: &str) -> Result<String> {
    amount.map_or(Ok("unknown".into()), |amount| utils::format_quantity(amount, unit, Some(Decimal::ONE)))
}
