use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use cluster_tests::{busybox_pod, cluster};
use kubernetes::{
    Value, json,
    utils::{PodCopy, copy_from_pod, copy_to_pod},
};
use tempfile::tempdir;
use test_support::Direction;

use crate::{IDLE, NAME, Pod, assert_says, random_bytes};

const AWKWARD: [&str; 7] = ["a b", "it's", "\"quoted\"", "-rf", "$(reboot); *", "é\nü", "--help"];

/// Runs each test with busybox's `tar`, as in Alpine images, and with GNU's, as in most others.
macro_rules! with_each_tar {
    ($($test:ident,)*) => {$(
        mod $test {
            #[test]
            fn busybox() {
                super::$test(crate::Pod::run(crate::IDLE));
            }

            #[test]
            fn gnu() {
                super::$test(crate::Pod::with_gnu_tar());
            }
        }
    )*};
}

with_each_tar! {
    a_folder_comes_back_as_it_went,
    names_follow_the_rules_of_cp,
    links_are_followed_at_the_top_and_kept_only_inside,
    a_failed_copy_says_why_and_changes_nothing,
    existing_folders_and_links_to_them_stay_as_they_are,
    a_file_that_grows_is_copied,
    a_user_other_than_root_can_use_its_volume,
}

impl Pod {
    /// Borrows the host's `tar` and its libraries.
    fn with_gnu_tar() -> Self {
        let mut manifest = busybox_pod(NAME, IDLE);
        let borrowed = [("/usr/bin/tar", "/gnu/tar"), ("/lib", "/lib"), ("/lib64", "/lib64")];
        let (mut volumes, mut mounts) = (Vec::new(), Vec::new());
        for (index, (host, inside)) in
            borrowed.iter().filter(|(host, _)| Path::new(host).exists()).enumerate()
        {
            volumes.push(json!({"name": format!("v{index}"), "hostPath": {"path": host}}));
            mounts.push(json!({"name": format!("v{index}"), "mountPath": inside, "readOnly": true}));
        }
        manifest["spec"]["volumes"] = volumes.into();
        manifest["spec"]["containers"][0]["volumeMounts"] = mounts.into();
        let pod = Self::start(manifest);
        assert_says(pod.sh("ln -sf /gnu/tar /bin/tar; /bin/tar --version"), "GNU tar");
        pod
    }

    fn restore_shell(&self) {
        self.namespace.kubectl(&["exec", NAME, "--", "mv", "/bin/ash", "/bin/sh"]);
    }

    fn upload(&self, source: impl AsRef<Path>, destination: &str) -> PodCopy {
        copy_to_pod(&self.client, NAME, self.namespace.name(), source, destination)
    }

    fn download(&self, source: &str, destination: impl AsRef<Path>) -> PodCopy {
        copy_from_pod(&self.client, NAME, self.namespace.name(), source, destination)
    }
}

/// Every entry's path, mode and contents or target.
fn snapshot(root: &Path) -> Vec<(PathBuf, u32, Vec<u8>)> {
    let (mut pending, mut entries) = (vec![root.to_owned()], Vec::new());
    while let Some(path) = pending.pop() {
        let metadata = fs::symlink_metadata(&path).unwrap();
        let contents = if metadata.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            Vec::new()
        } else if metadata.is_symlink() {
            fs::read_link(&path).unwrap().into_os_string().into_encoded_bytes()
        } else {
            fs::read(&path).unwrap()
        };
        entries.push((path.strip_prefix(root).unwrap().to_owned(), metadata.permissions().mode(), contents));
    }
    entries.sort();
    entries
}

fn a_folder_comes_back_as_it_went(pod: Pod) {
    let scratch = tempdir().unwrap();
    let tree = scratch.path().join("tree");
    let deep = tree.join("long ".repeat(40)).join("deeper ".repeat(20));
    fs::create_dir_all(&deep).unwrap();
    fs::create_dir(tree.join("hollow")).unwrap();
    fs::write(deep.join("binary"), random_bytes(4, 3_000_001)).unwrap();
    fs::write(tree.join("empty"), "").unwrap();
    for (name, mode) in AWKWARD.into_iter().zip([0o755, 0o600, 0o444, 0o666, 0o640, 0o644, 0o700]) {
        fs::write(tree.join(name), name).unwrap();
        fs::set_permissions(tree.join(name), Permissions::from_mode(mode)).unwrap();
    }
    fs::set_permissions(tree.join("hollow"), Permissions::from_mode(0o550)).unwrap();
    symlink("../../a b", deep.join("link")).unwrap();

    let mut steps = Vec::new();
    let sent =
        pod.upload(&tree, "/tmp/-in 'pod'").call_with_progress(|so_far| steps.push(so_far.bytes)).unwrap();
    assert_eq!((sent.files, sent.bytes), (9, 3_000_001 + AWKWARD.concat().len() as u64));
    assert!(steps.len() > 20 && steps.is_sorted() && steps.last() == Some(&sent.bytes));
    assert_eq!(pod.sh(r#"cd /tmp/-in*; stat -c %a "a b" ./-rf hollow; cat "it's""#), "755\n666\n550\nit's");

    let back = scratch.path().join("back");
    assert_eq!(pod.download("/tmp/-in 'pod'", &back).container("main").call().unwrap(), sent);
    assert!(snapshot(&back) == snapshot(&tree));
}

fn names_follow_the_rules_of_cp(pod: Pod) {
    let scratch = tempdir().unwrap();
    let (from, to) = (scratch.path().join("from"), scratch.path().join("to"));
    [&from, &to].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
    for name in AWKWARD {
        fs::write(from.join(name), name).unwrap();
        pod.upload(from.join(name), "/tmp").call().unwrap();
        pod.download(&format!("/tmp/{name}"), &to).call().unwrap();
    }
    assert_eq!(snapshot(&to), snapshot(&from));

    pod.upload(from.join("a b"), "-relative").call().unwrap();
    pod.download("-relative", to.join("-rf")).call().unwrap();
    assert_eq!(fs::read_to_string(to.join("-rf")).unwrap(), "a b");

    pod.sh("mkdir -m 711 /inside /contents");
    pod.upload(&from, "/inside").call().unwrap();
    pod.upload(from.join("."), "/contents").call().unwrap();
    assert_eq!(
        pod.sh("cat /inside/from/-rf /contents/-rf; stat -c %a /inside /contents"),
        "-rf-rf711\n711\n"
    );

    pod.download("/inside/from/", &to).call().unwrap();
    assert_eq!(snapshot(&to.join("from")), snapshot(&from));
    fs::write(to.join("from/mine"), "kept").unwrap();
    pod.sh("printf new >/contents/-rf");
    pod.download("/contents/.", to.join("from")).call().unwrap();
    assert_eq!(
        ["from/mine", "from/-rf"].map(|name| fs::read_to_string(to.join(name)).unwrap()),
        ["kept", "new"]
    );
}

fn links_are_followed_at_the_top_and_kept_only_inside(pod: Pod) {
    let scratch = tempdir().unwrap();
    pod.sh("mkdir -p /m/..2024; cd /m; printf value >..2024/key; ln -s ..2024 ..data; ln -s ..data/key key
        ln ..2024/key twin; ln -s /etc/passwd absolute; ln -s ../etc climbing; mkfifo pipe; ln -s /loop /loop");
    pod.download("/m/key", scratch.path()).call().unwrap();
    assert_eq!(fs::read_to_string(scratch.path().join("key")).unwrap(), "value");

    let mut copied = pod.download("/m", scratch.path()).call().unwrap();
    copied.skipped.sort();
    assert_eq!(copied.skipped, ["absolute", "climbing", "pipe"].map(PathBuf::from));
    for name in ["m/key", "m/twin"] {
        assert_eq!(fs::read_to_string(scratch.path().join(name)).unwrap(), "value");
    }
    assert_says(pod.download("/loop", scratch.path()).call().unwrap_err(), "more than 16 links");
}

fn a_failed_copy_says_why_and_changes_nothing(mut pod: Pod) {
    let scratch = tempdir().unwrap();
    let kept = scratch.path().join("kept");
    fs::write(&kept, random_bytes(6, 30 << 20)).unwrap();
    let before = snapshot(scratch.path());
    assert_says(pod.download("/absent", &kept).call().unwrap_err(), "No such file");
    assert_says(pod.upload(&kept, "/absent/file").call().unwrap_err(), "No such file");
    assert_says(pod.upload(scratch.path().join("typo"), "/tmp").call().unwrap_err(), "typo");
    assert_says(pod.download("/tmp", &kept).call().unwrap_err(), "a folder cannot replace a file");

    let folder = tempdir().unwrap();
    for name in ["a", "b", "c"] {
        fs::write(folder.path().join(name), vec![0; 10 << 20]).unwrap();
    }
    pod.sh("mkdir -p /tmp/blocked/b/full");
    let blocked = pod.upload(folder.path().join("."), "/tmp/blocked").call().unwrap_err().to_string();
    assert_says(blocked, "\"b\" is a directory there");
    // Without a shell to ask first, `tar` dies in the middle, with most of its input unread.
    pod.sh("mv /bin/sh /bin/ash");
    let blocked = pod.upload(folder.path().join("."), "/tmp/blocked").call().unwrap_err().to_string();
    assert!(blocked.contains("directory") || blocked.contains("b: Cannot open: File exists"), "{blocked}");
    pod.restore_shell();

    pod.sh("head -c 5000000 /dev/zero >/big");
    let (relay, client) = cluster().relayed_client();
    pod.client = client;
    relay.cut_after(Direction::ToClient, 2_000_000);
    assert_says(pod.download("/big", &kept).call().unwrap_err(), "exit code");

    pod.sh("rm /bin/tar");
    assert_says(pod.download("/big", &kept).call().unwrap_err(), "has no `tar`");
    assert_says(pod.upload(&kept, "/tmp").call().unwrap_err(), "has no `tar`");
    assert!(snapshot(scratch.path()) == before);
}

fn existing_folders_and_links_to_them_stay_as_they_are(pod: Pod) {
    let scratch = tempdir().unwrap();
    let tree = scratch.path().join("tree");
    let folders = ["", "shared", "link", "link/inner", "new"].into_iter().chain(AWKWARD);
    for folder in folders.map(|name| tree.join(name)) {
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("file"), "x").unwrap();
        fs::set_permissions(folder, Permissions::from_mode(0o700)).unwrap();
    }
    for has_shell in [true, false] {
        pod.sh(
            "rm -rf /tree /real; mkdir -m 1777 /tree /tree/shared /real /real/inner; ln -s /real /tree/link",
        );
        let awkward = AWKWARD.map(|name| format!("/tree/{name}"));
        let awkward = awkward.each_ref().map(String::as_str);
        assert_eq!(pod.exec(&[&["mkdir", "-m", "1777"], &awkward[..]].concat()).call().unwrap().exit_code, 0);
        pod.sh(if has_shell { "true" } else { "mv /bin/sh /bin/ash" });
        assert_eq!(pod.upload(&tree, "/").call().unwrap().files, 12);
        if !has_shell {
            pod.restore_shell();
        }
        let changed =
            pod.sh("find /tree /real -type d ! -perm 1777; readlink /tree/link; cat /real/inner/file");
        assert_eq!(changed, "/tree/new\n/real\nx");
    }

    assert_says(pod.upload(tree.join("file"), "/tree/../absent/").call().unwrap_err(), "No such file");
    fs::write(scratch.path().join("link"), "x").unwrap();
    assert_says(pod.upload(scratch.path().join("link"), "/tree").call().unwrap_err(), "is a directory there");
    // Nothing is left to put in this archive.
    fs::create_dir(scratch.path().join("real")).unwrap();
    pod.upload(scratch.path().join("real"), "/").call().unwrap();
}

fn a_file_that_grows_is_copied(pod: Pod) {
    let (scratch, length) = (tempdir().unwrap(), 100 << 20);
    let is_gnu = pod.sh("/bin/tar --version 2>&1 || true").contains("GNU");
    pod.sh(&format!("mkdir /logs; truncate -s {length} /logs/a; touch /logs/b"));
    let mut has_grown = false;
    let copied = pod.download("/logs", scratch.path()).call_with_progress(|so_far| {
        // `tar` is held up by now, as the file is larger than all the buffers on the way.
        if so_far.bytes > 0 && !std::mem::replace(&mut has_grown, true) {
            pod.sh("echo more >>/logs/a");
        }
    });
    assert_eq!(copied.unwrap().changed, Vec::from_iter(is_gnu.then(|| PathBuf::from("a"))));
    assert_eq!(fs::metadata(scratch.path().join("logs/a")).unwrap().len(), length);
}

#[test]
fn a_stop_breaks_a_download_off_and_leaves_no_file() {
    let (pod, scratch, stopper) = (Pod::run(IDLE), tempdir().unwrap(), kubernetes::watch::Stopper::new());
    pod.sh("truncate -s 1G /large");
    let copy = pod.download("/large", scratch.path()).stop_with(&stopper);
    assert_eq!(copy.call_with_progress(|_| stopper.stop()).unwrap_err().to_string(), "the copy was stopped");
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
}

fn a_user_other_than_root_can_use_its_volume(root: Pod) {
    let mut manifest = busybox_pod(NAME, IDLE);
    let container = &mut manifest["spec"]["containers"][0];
    container["securityContext"] = json!({"runAsUser": 1000});
    // The same `tar` as the given pod has.
    let given = cluster().kubectl_json(&["get", "-n", root.namespace.name(), "pod", NAME])["spec"].take();
    let with =
        |list: &Value, item: Value| [list.as_array().cloned().unwrap_or_default(), vec![item]].concat();
    container["env"] = json!([{"name": "PATH", "value": "/gnu:/bin"}]);
    container["volumeMounts"] =
        with(&given["containers"][0]["volumeMounts"], json!({"name": "data", "mountPath": "/data"})).into();
    manifest["spec"]["volumes"] = with(&given["volumes"], json!({"name": "data", "emptyDir": {}})).into();
    let (pod, scratch) = (Pod::start(manifest), tempdir().unwrap());

    let data = scratch.path().join("data");
    fs::create_dir(&data).unwrap();
    fs::write(data.join("report"), "r").unwrap();
    pod.upload(&data, "/").call().unwrap();

    pod.sh("cd /data; mkdir -m 0 lost+found; touch 'é: \nx'; chmod 0 é*");
    let download = pod.download("/data", scratch.path().join("back"));
    assert_says(download.clone().call().unwrap_err(), "set `ignore_failed_read`");
    let mut copied = download.ignore_failed_read(true).call().unwrap();
    copied.skipped.sort();
    assert_eq!(copied.skipped, ["lost+found", "é: \nx"].map(PathBuf::from));
    assert_eq!(fs::read_to_string(scratch.path().join("back/report")).unwrap(), "r");
    let nothing = pod.download("/data/lost+found", scratch.path()).ignore_failed_read(true);
    assert_says(nothing.call().unwrap_err(), "Permission denied");
}
