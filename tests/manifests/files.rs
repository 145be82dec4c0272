use std::{fs, io};

use kubernetes::{
    Error, json,
    utils::{read_manifests, read_yaml},
};

use crate::{HEAD, names};

#[test]
fn a_folder_gives_its_own_manifests_in_order_of_name() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inner.yaml")).unwrap();
    for name in ["b.yaml", "a.yml", "C.json", "d.YAML", "e.txt", "inner.yaml/f.yaml"] {
        let object = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}});
        fs::write(folder.path().join(name), object.to_string()).unwrap();
    }
    assert_eq!(names(&read_manifests(&folder).unwrap()), ["C.json", "a.yml", "b.yaml"]);
}

#[test]
fn errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    assert!(read_manifests(&folder).unwrap_err().to_string().ends_with("has no .yaml, .yml or .json file"));

    let file = folder.path().join("app.yaml");
    let missing = read_manifests(&file).unwrap_err();
    assert!(missing.to_string().contains("app.yaml"), "{missing}");
    assert!(matches!(missing, Error::Io(error) if error.kind() == io::ErrorKind::NotFound));

    for (content, expected) in [
        (&b"a: 1\nb: c: d"[..], "document 1, line 2: mapping values"),
        (b"\na: 1", "document 1, line 2: the object has no `kind`"),
        (b"a: 1\nb: caf\xe9", "line 2: not valid UTF-8"),
    ] {
        fs::write(&file, content).unwrap();
        let message = read_manifests(&folder).unwrap_err().to_string();
        assert!(message.starts_with(&format!("{}: {expected}", file.display())), "{message}");
    }
}

#[test]
fn yaml_that_is_no_manifest_is_read_as_it_stands() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("values.yaml");
    fs::write(&file, "\u{feff}---\r\nitems: [a]\r\n---\r\n# nothing\r\n---\r\n- 1\r\n---\r\ntext\r\n")
        .unwrap();
    assert_eq!(read_yaml(&file).unwrap(), [json!({"items": ["a"]}), json!([1]), json!("text")]);

    fs::write(&file, "a: 1\nb: c: d").unwrap();
    let message = read_yaml(&file).unwrap_err().to_string();
    assert!(message.starts_with(&format!("{}: document 1, line 2", file.display())), "{message}");
}

#[test]
fn utf_16_is_read_in_both_byte_orders() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for encode in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = format!("\u{feff}{HEAD}spec: é😀").encode_utf16().flat_map(encode).collect();
        fs::write(&file, bytes).unwrap();
        assert_eq!(read_manifests(&file).unwrap()[0]["spec"], "é😀");
    }
}
