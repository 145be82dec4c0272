use std::{fs, io};

use kubernetes::{Error, utils::Bundle};

use super::*;

fn names_in(bundle: kubernetes::Result<Bundle>) -> String {
    names(&Vec::from_iter(bundle.unwrap().objects().cloned())).join(" ")
}

#[test]
fn a_bundle_reads_subfolders_in_order_of_name_only_if_asked() {
    let folder = tempfile::tempdir().unwrap();
    for (path, name) in [("a.yaml", "a"), ("b/deep/c.json", "c"), ("b/notes.txt", "no"), ("d.yml", "d")] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, HEAD.replace("name: a", &format!("name: {name}"))).unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(&folder, folder.path().join("b/circle")).unwrap();
    assert_eq!(names_in(Bundle::from_path(&folder)), "a d");
    assert_eq!(names_in(Bundle::from_path_recursive(&folder)), "a c d");
    assert_eq!(
        names_in([Bundle::from_path(&folder), Bundle::from_reader(HEAD.as_bytes())].into_iter().collect()),
        "a d a"
    );
}

#[test]
fn a_reader_is_read_as_a_file_is() {
    let utf_16: Vec<u8> =
        format!("\u{feff}---\r\n{HEAD}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(names_in(Bundle::from_reader(&utf_16[..])), "a");
    assert!(matches!(Bundle::from_reader(io::repeat(b'#')), Err(Error::Limit(_))));
}

#[test]
fn debug_shows_no_contents() {
    let bundle = Bundle::from_reader(format!("{HEAD}spec: hunter2").as_bytes()).unwrap();
    assert_eq!(format!("{bundle:?}"), r#"["Widget a"]"#);
}
