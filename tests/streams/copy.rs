use std::{fs, path::Path};

use kubernetes::{
    Result,
    utils::{Copied, copy_from_pod, copy_to_pod},
};
use tar::{EntryType, EntryType::*, Header};
use tempfile::tempdir;
use test_support::MockServer;

use crate::{V5, assert_says, client, websocket};

/// Its kind, its name, and its contents or its target.
type Member<'a> = (EntryType, &'a str, &'a str);

/// Fills the headers by hand, as the `tar` crate refuses to write such names.
fn archive(members: &[Member]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(kind, name, text) in members {
        let (target, contents) = if matches!(kind, Symlink | Link) { (text, "") } else { ("", text) };
        let mut header = Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
        header.set_entry_type(kind);
        header.set_mode(0o6755);
        header.set_size(contents.len() as u64);
        header.set_cksum();
        archive.append(&header, contents.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

/// From a pod whose `tar` writes `archive` for `/data`, and succeeds.
fn download(archive: Vec<u8>, destination: &Path) -> Result<Copied> {
    let server = MockServer::script([websocket(V5, move |channels| {
        archive.chunks(32 << 10).try_for_each(|piece| channels.send(1, piece))?;
        channels.exit(0)
    })]);
    copy_from_pod(&client(&server), "pod", "default", "/data", destination).call()
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn an_archive_that_reaches_outside_is_refused() {
    let scratch = tempdir().unwrap();
    let victim = scratch.path().join("victim");
    fs::write(&victim, "mine").unwrap();
    let absolute = victim.to_str().unwrap();
    let attempts: [&[Member]; 9] = [
        &[(Regular, "data/../../victim", "x")],
        &[(Regular, "../victim", "x")],
        &[(Regular, "victim", "x")],
        &[(Regular, absolute, "x")],
        &[(Link, "data/twin", absolute)],
        &[(Link, "data/twin", "data/../../victim")],
        &[(GNULongName, "././@LongLink", "data/../../victim"), (Regular, "data/harmless", "x")],
        &[(XHeader, "pax", "26 path=data/../../victim\n"), (Regular, "data/harmless", "x")],
        &[(Regular, "data/twice", "x"), (Regular, "data/twice", "y")],
    ];
    for attempt in attempts {
        let members = [&[(Directory, "data", "")], attempt].concat();
        assert!(download(archive(&members), &scratch.path().join("copy")).is_err(), "{attempt:?}");
        assert_eq!(names(scratch.path()), ["victim"]);
        assert_eq!(fs::read_to_string(&victim).unwrap(), "mine");
    }
}

#[cfg(unix)]
#[test]
fn no_mix_of_links_leads_outside() {
    let paths = ["data/a", "data/b", "data/a/b", "data/b/a", "data/a/b/c", "data/a/victim", "data/victim"];
    let targets = [".", "..", "../..", "a", "b", "a/..", "../a", "b/../..", "../victim", "a/victim"];
    let mut accepted = 0;
    for seed in 0..300 {
        let (mut rng, scratch) = (fastrand::Rng::with_seed(seed), tempdir().unwrap());
        fs::write(scratch.path().join("victim"), "mine").unwrap();
        let mut members = vec![(Directory, "data", "")];
        for _ in 0..rng.usize(1..5) {
            let kind = rng.choice([Symlink, Symlink, Symlink, Link, Regular, Directory]).unwrap();
            let text = if kind == Symlink { rng.choice(targets) } else { rng.choice(paths) }.unwrap();
            members.push((kind, rng.choice(paths).unwrap(), if kind == Directory { "" } else { text }));
        }
        let copy = scratch.path().canonicalize().unwrap().join("copy");
        let is_copied = download(archive(&members), &copy).is_ok();
        accepted += usize::from(is_copied);
        assert_eq!(names(scratch.path()), ["copy", "victim"][usize::from(!is_copied)..], "{members:?}");
        assert_eq!(fs::read_to_string(scratch.path().join("victim")).unwrap(), "mine");
        for path in paths {
            let resolved = copy.join(&path["data/".len()..]).canonicalize();
            assert!(resolved.ok().is_none_or(|resolved| resolved.starts_with(&copy)), "{members:?}");
        }
    }
    assert!(accepted > 100);
}

#[cfg(unix)]
#[test]
fn links_already_there_are_not_written_through_and_set_id_bits_are_dropped() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = tempdir().unwrap();
    let (outside, data) = (scratch.path().join("outside"), scratch.path().join("data"));
    [&outside, &data].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
    symlink(&outside, data.join("folder")).unwrap();
    symlink(outside.join("file"), data.join("file")).unwrap();

    let through = archive(&[(Regular, "data/early", "x"), (Regular, "data/folder/file", "x")]);
    assert_says(download(through, scratch.path()).unwrap_err(), "cannot replace a file or a link");
    assert_eq!(names(&data), ["file", "folder"]);

    download(archive(&[(Regular, "data/file", "x")]), scratch.path()).unwrap();
    assert_eq!(fs::symlink_metadata(data.join("file")).unwrap().permissions().mode(), 0o100755);
    assert!(names(&outside).is_empty());
}

#[test]
fn an_upload_believes_a_complaint_over_a_success() {
    let server = MockServer::start(|request| {
        let unpacks = request.target.contains("command=-x");
        websocket(V5, move |channels| {
            channels.send(2, if unpacks { "tar: write error: No space left on device\n" } else { "" })?;
            channels.exit(0)
        })
    });
    let upload = copy_to_pod(&client(&server), "pod", "default", file!(), "/tmp");
    assert_says(upload.call().unwrap_err(), "No space left");
}

#[test]
fn a_broken_archive_leaves_the_old_file() {
    let scratch = tempdir().unwrap();
    let file = scratch.path().join("file");
    fs::write(&file, "old").unwrap();
    let whole = archive(&[(Regular, "./data", &"n".repeat(700))]);
    for length in [0, 100, 512, 900, 1212, 1536] {
        assert_says(download(whole[..length].to_vec(), &file).unwrap_err(), "incomplete");
    }
    assert_says(download(vec![b'x'; 4096], &file).unwrap_err(), "cannot copy");
    let endless_name =
        archive(&[(GNULongName, "././@LongLink", &"n".repeat(2 << 20)), (Regular, "data", "")]);
    assert_says(download(endless_name, &file).unwrap_err(), "past the limit");
    assert_eq!((names(scratch.path()).len(), fs::read_to_string(&file).unwrap().as_str()), (1, "old"));

    assert_eq!(download(whole, &file).unwrap().bytes, 700);
    assert_eq!(fs::read(&file).unwrap(), [b'n'; 700]);
}

#[test]
fn a_download_fails_on_any_complaint_that_may_mean_damage() {
    let outcome = |said: &'static str, code| {
        let server = MockServer::script([websocket(V5, move |channels| {
            channels.send(1, archive(&[(Regular, "./data/a", "x")]))?;
            channels.send(2, said)?;
            channels.exit(code)
        })]);
        let scratch = tempdir().unwrap();
        copy_from_pod(&client(&server), "pod", "default", "/data", &scratch).ignore_failed_read(true).call()
    };
    let gone = "tar: ./data/b: File removed before we read it\n";
    assert_eq!(outcome(gone, 1).unwrap().changed, [Path::new("b")]);
    assert_eq!(outcome("tar: ./data/s: socket ignored\n", 0).unwrap().skipped, [Path::new("s")]);
    for (said, code) in
        [(gone, 137), ("", 1), ("tar: ./data/a: File shrank by 1 byte; padding with zeros\n", 1)]
    {
        assert_says(outcome(said, code).unwrap_err(), "tar exited with");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_upload_can_pass_over_what_it_cannot_read() {
    use std::os::unix::fs::PermissionsExt;
    use test_support::subprocess;
    if !subprocess::is_child() {
        subprocess::passes(&mut subprocess::this_test_unprivileged());
        return;
    }
    let server = MockServer::start(|request| {
        let unpacks = request.target.contains("command=-x");
        websocket(V5, move |channels| {
            // Until the input is closed.
            while unpacks
                && channels.0.read().map_err(std::io::Error::other)?.into_data().first() != Some(&255)
            {
            }
            channels.exit(0)
        })
    });
    let scratch = tempdir().unwrap();
    ["open", "secret"].iter().for_each(|name| fs::write(scratch.path().join(name), "x").unwrap());
    fs::set_permissions(scratch.path().join("secret"), fs::Permissions::from_mode(0o000)).unwrap();
    let upload = copy_to_pod(&client(&server), "pod", "default", &scratch, "/tmp");
    assert_says(upload.clone().call().unwrap_err(), "set `ignore_failed_read`");
    let copied = upload.ignore_failed_read(true).call().unwrap();
    assert_eq!((copied.files, copied.skipped), (1, vec!["secret".into()]));
}
