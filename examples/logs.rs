//! Follows a pod's log on a thread, stops that from outside, and then reads the log as text.

mod common;

use std::{sync::mpsc, thread};

use kubernetes::{Result, client::*, utils};

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let v1 = CoreV1Api::new(client);
        let pod = common::shell_pod("clock", "for n in 1 2 3; do echo tick $n; sleep 1; done; sleep 3600");
        v1.create_namespaced_pod(namespace, pod).call()?;
        v1.read_namespaced_pod("clock", namespace).wait_until(common::TIMEOUT, utils::pod_ready)?;

        let mut lines = v1.read_namespaced_pod_log("clock", namespace).follow();
        let stopper = lines.stopper();
        let (sender, received) = mpsc::channel();
        let follower = thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        for line in received.iter().take(3) {
            println!("followed: {}", line?);
        }

        // The follower now waits for a line that will never come.
        stopper.stop();
        println!("the follower ended: {}", follower.join().is_ok());

        print!("the last line: {}", v1.read_namespaced_pod_log("clock", namespace).tail_lines(1).call()?);
        Ok(())
    })
}
