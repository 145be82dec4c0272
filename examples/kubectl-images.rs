//! `kubectl images deploy,sts -A`: the images that pods and workloads run.

use std::{io::stdout, process::ExitCode};

use kubernetes::{clap, cli::*, jsonpath::JsonPath};

/// List the images of pods and workloads.
#[derive(clap::Parser)]
#[command(bin_name = "kubectl images")]
struct Images {
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    flags: ConfigFlags,
}

fn main() -> ExitCode {
    run(|Images { resources, flags }| {
        let containers: JsonPath = "{.spec..containers[*]}".parse()?;
        let mut table = TableWriter::new(stdout());
        table.row(["KIND", "NAME", "CONTAINER", "IMAGE"])?;
        for object in resources.select(&flags)?.objects() {
            let object = object?;
            for container in containers.find(&object)? {
                let cells =
                    [&object["kind"], &object["metadata"]["name"], &container["name"], &container["image"]];
                table.row(cells.map(|cell| cell.as_str().unwrap_or_default()))?;
            }
        }
        table.flush()
    })
}
