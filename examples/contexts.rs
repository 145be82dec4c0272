//! Lists the contexts of the kubeconfig, and then asks those named as arguments for their versions, all at once.
//!
//! `cargo run --example contexts -- staging production`

use std::{env, thread};

use kubernetes::{Result, client::*, config::KubeConfig};

fn main() -> Result<()> {
    let kubeconfig = KubeConfig::load()?;
    for context in kubeconfig.contexts() {
        let mark = if kubeconfig.current_context() == Some(context) { '*' } else { ' ' };
        println!("{mark} {} (cluster {}, user {})", context.name, context.cluster, context.user);
    }

    // There is no global configuration: each client has its own cluster, credentials and connections.
    let mut requests = Vec::new();
    for name in env::args().skip(1) {
        let client = ApiClient::new(kubeconfig.configuration_for(&name)?)?;
        let request = VersionApi::new(&client).get_code();
        requests.push((name, thread::spawn(|| request.call())));
    }
    for (name, request) in requests {
        match request.join().expect("a call does not panic") {
            Ok(version) => println!("{name} runs {}", version.git_version()),
            Err(error) => println!("{name} failed: {error}"),
        }
    }
    Ok(())
}
