//! Prints the API groups of the cluster, and then its kinds.

use kubernetes::{Result, client::*, config, dynamic::DynamicClient};

fn main() -> Result<()> {
    let client = ApiClient::new(config::load_config()?)?;

    for group in ApisApi::new(&client).get_api_versions().call()?.groups() {
        let versions: Vec<_> = group.versions().iter().map(|version| version.version()).collect();
        println!(
            "group {}: {} (prefers {})",
            group.name(),
            versions.join(", "),
            group.preferred_version().version()
        );
    }

    for kind in DynamicClient::new(&client).discovery()?.preferred() {
        let scope = if kind.namespaced { "namespaced" } else { "cluster-wide" };
        println!("kind {} {}: {}, {scope}", kind.api_version(), kind.kind, kind.plural);
    }
    Ok(())
}
