use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
};

use cluster_tests::eventually;
use test_support::subprocess::{is_child, passes, this_test};

use crate::{
    Pod,
    forward::{SERVERS, wait_for_servers},
};

fn count(folder: &str) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn no_thread_or_socket_outlives_its_handle() {
    if !is_child() {
        passes(&mut this_test());
        return;
    }
    let pod = Pod::run(&format!("echo hello; {SERVERS}"));
    wait_for_servers(&pod);
    let (threads, files) = (count("/proc/self/task"), count("/proc/self/fd"));
    {
        let mut log = pod.log().follow();
        log.next().unwrap().unwrap();
        let _idle = pod.exec(&["cat"]).stdin(true).spawn().unwrap();
        let _stuck_input = pod.exec(&["sleep", "3600"]).input(vec![0; 64 << 20]).spawn().unwrap();
        let mut unread = pod.exec(&["head", "-c", "30000000", "/dev/zero"]).spawn().unwrap().stdout.unwrap();
        unread.read_exact(&mut [0]).unwrap();
        let _stream = pod.forward(7000).call().unwrap();
        let listener = pod.forward(7000).listen("127.0.0.1:0").unwrap();
        let mut client = TcpStream::connect(listener.local_addr()).unwrap();
        client.write_all(b"x").and_then(|()| client.read_exact(&mut [0])).unwrap();
        assert!(count("/proc/self/task") > threads);
    }
    assert_eq!(count("/proc/self/fd"), files);
    // The kernel lists a thread for a moment after it is joined.
    eventually("the threads to end", || count("/proc/self/task") == threads);
}
