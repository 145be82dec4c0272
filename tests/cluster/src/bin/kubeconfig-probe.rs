//! Loads the default configuration, asks the server for its version and prints the namespace.

use kubernetes::{
    client::{ApiClient, VersionApi},
    config,
};

fn main() -> kubernetes::Result<()> {
    let client = ApiClient::new(config::load_config()?)?;
    VersionApi::new(&client).get_code().call()?;
    println!("{}", client.default_namespace());
    Ok(())
}
