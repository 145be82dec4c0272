//! Does sums with durations and quantities. It needs no cluster.

use kubernetes::{
    Result,
    utils::{format_duration, format_quantity, parse_duration, parse_quantity},
};

fn main() -> Result<()> {
    let timeout = parse_duration("1m30s")?;
    println!("1m30s is {} seconds, and 45 of them are {}", timeout.as_secs(), format_duration(timeout * 45)?);
    if let Err(error) = parse_duration("1.5h") {
        println!("refused: {error}");
    }

    let memory = parse_quantity("1.5Gi")? + parse_quantity("256Mi")?;
    println!("1.5Gi and 256Mi are {}", format_quantity(memory, "Mi", None)?);
    Ok(())
}
