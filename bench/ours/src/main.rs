//! The benchmark contract (see `compare.py`) on this crate.

use std::{env, thread};

use kubernetes::{Error, Result, client::*, config, json};

const NAMESPACE: &str = "bench";
const USAGE: &str = "usage: version | get N | list | scan | watch N | patch N | threads N";
const THREADS: usize = 16;

#[derive(Default)]
struct Sums {
    pods: usize,
    containers: usize,
}

impl Sums {
    fn add(&mut self, pod: &V1Pod) {
        self.pods += 1;
        self.containers += pod.spec().containers().len();
    }

    fn print(&self) {
        println!("pods={} containers={}", self.pods, self.containers);
    }
}

fn get(v1: &CoreV1Api, count: usize) -> Result<Sums> {
    let mut sums = Sums::default();
    for _ in 0..count {
        sums.add(&v1.read_namespaced_pod("pod-00000", NAMESPACE).call()?);
    }
    Ok(sums)
}

fn main() -> Result<()> {
    let mut args = env::args().skip(1);
    let task = args.next().ok_or(Error::other(USAGE))?;
    let count: Option<usize> = args.next().map(|n| n.parse()).transpose().map_err(Error::other)?;

    let client = ApiClient::new(config::load_config()?)?;
    let v1 = CoreV1Api::new(&client);
    let mut sums = Sums::default();

    match (task.as_str(), count) {
        ("version", None) => println!("{}", VersionApi::new(&client).get_code().call()?.git_version()),
        ("get", Some(count)) => get(&v1, count)?.print(),
        ("list", None) => {
            for pod in &v1.list_namespaced_pod(NAMESPACE).call()? {
                sums.add(pod);
            }
            sums.print();
        }
        ("scan", None) => {
            for pod in v1.list_namespaced_pod(NAMESPACE).iter() {
                sums.add(&pod?);
            }
            sums.print();
        }
        ("watch", Some(count)) => {
            for event in v1.list_namespaced_pod(NAMESPACE).resource_version("0").watch().take(count) {
                sums.add(event?.object());
            }
            sums.print();
        }
        ("patch", Some(count)) => {
            let mut total = 0;
            for n in 1..=count {
                let reply = v1
                    .patch_namespaced_config_map("counter", NAMESPACE, json!({"data": {"n": n.to_string()}}))
                    .patch_type(PatchType::Merge)
                    .call()?;
                total += reply.data()["n"].parse::<usize>().map_err(Error::other)?;
            }
            println!("patches={count} total={total}");
        }
        ("threads", Some(count)) => {
            let workers: Vec<_> = (0..THREADS)
                .map(|_| v1.clone())
                .map(|v1| thread::spawn(move || get(&v1, count / THREADS)))
                .collect();
            for worker in workers {
                let part = worker.join().map_err(|_| Error::other("a thread panicked"))??;
                sums.pods += part.pods;
                sums.containers += part.containers;
            }
            sums.print();
        }
        _ => return Err(Error::other(USAGE)),
    }
    Ok(())
}
