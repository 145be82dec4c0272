//! Runs commands in a pod: to their end, with input, and as a conversation with a shell.

mod common;

use std::io::{BufRead, BufReader, Write};

use kubernetes::{Result, client::*, utils};

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let v1 = CoreV1Api::new(client);
        v1.create_namespaced_pod(namespace, common::shell_pod("toolbox", "sleep 3600")).call()?;
        v1.read_namespaced_pod("toolbox", namespace).wait_until(common::TIMEOUT, utils::pod_ready)?;
        let exec = || v1.connect_get_namespaced_pod_exec("toolbox", namespace);

        let output = exec().command(["sh", "-c", "hostname; echo oops >&2; exit 3"]).call()?;
        print!("stdout: {}", String::from_utf8_lossy(&output.stdout));
        print!("stderr: {}", String::from_utf8_lossy(&output.stderr));
        println!("exit code: {}", output.exit_code);

        let output = exec().command(["tr", "a-z", "A-Z"]).input("quiet\n").call()?;
        print!("shouted: {}", String::from_utf8_lossy(&output.stdout));

        let mut shell = exec().command(["sh"]).stdin(true).spawn()?;
        let mut questions = shell.stdin.take().expect("stdin was asked for");
        let mut answers = BufReader::new(shell.stdout.take().expect("stdout is on by default"));
        for sum in ["2 + 3", "6 * 7"] {
            writeln!(questions, "echo $(({sum}))")?;
            let mut answer = String::new();
            answers.read_line(&mut answer)?;
            print!("{sum} = {answer}");
        }
        writeln!(questions, "exit")?;
        println!("the shell ended with {}", shell.wait()?);
        Ok(())
    })
}
