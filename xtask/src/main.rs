//! `cargo xtask`: keeps the catalogue of API facts, and writes the generated files from it.

mod catalogue;
mod generate;
mod import;
mod naming;
mod options;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use catalogue::Catalogue;

const USAGE: &str = "usage: cargo xtask import FILE...     merge OpenAPI v2 descriptions (.json) and protobuf numbers (.tsv), gzipped or not
       cargo xtask generate [--check] write the generated files, or fail if they are stale";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let root = repository_root();
    match arguments.as_slice() {
        ["import", files @ ..] if !files.is_empty() => {
            let mut catalogue = Catalogue::load(&root)?;
            for file in files {
                import::file(&mut catalogue, Path::new(file)).with_context(|| format!("importing {file}"))?;
            }
            catalogue.save(&root)
        }
        ["generate"] => generate::all(&root)?.write(&root),
        ["generate", "--check"] => generate::all(&root)?.check(&root),
        _ => bail!(USAGE),
    }
}

fn repository_root() -> PathBuf {
    // Read at run time, so that a target folder shared between checkouts works on the right one.
    let folder = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&folder).join("..")
}

#[test]
fn generated_files_are_fresh() -> Result<()> {
    let root = repository_root();
    generate::all(&root)?.check(&root)
}
