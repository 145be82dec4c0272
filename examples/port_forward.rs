//! Reaches a web server in a pod: as a stream with no local port, and through its Service on a local port.

mod common;

use std::{
    io::{self, Read, Write},
    net::TcpStream,
};

use kubernetes::{Result, client::*, json, utils};

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let v1 = CoreV1Api::new(client);
        let mut pod =
            common::shell_pod("web", "cd /tmp; echo hello from $(hostname) >index.html; httpd -f -p 8080");
        let check = V1ExecAction::new().with_command(["wget", "-qO-", "http://127.0.0.1:8080"]);
        *pod.spec_mut().containers_mut()[0].readiness_probe_mut() =
            V1Probe::new().with_exec(check).with_period_seconds(2);
        v1.create_namespaced_pod(namespace, pod).call()?;
        v1.read_namespaced_pod("web", namespace).wait_until(common::TIMEOUT, utils::pod_ready)?;

        let stream = v1.connect_get_namespaced_pod_portforward("web", namespace).ports(8080).call()?;
        print!("as a stream: {}", get_page(stream)?);

        let spec = json!({"selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": 8080}]});
        v1.create_namespaced_service(namespace, json!({"metadata": {"name": "site"}, "spec": spec}))
            .call()?;
        let target = utils::resolve_service(client, "site", namespace, 80)?;
        println!("site:80 leads to {}:{}", target.pod, target.port);

        // Any program can use this port, until `listener` is dropped.
        let forward = v1.connect_get_namespaced_pod_portforward(&target.pod, namespace).ports(target.port);
        let listener = forward.listen("127.0.0.1:0")?;
        print!("on a local port: {}", get_page(TcpStream::connect(listener.local_addr())?)?);
        Ok(())
    })
}

fn get_page(mut connection: impl Read + Write) -> io::Result<String> {
    connection.write_all(b"GET / HTTP/1.0\r\n\r\n")?;
    let reply = io::read_to_string(connection)?;
    Ok(reply.split_once("\r\n\r\n").map_or("", |(_headers, body)| body).into())
}
