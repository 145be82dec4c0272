//! The benchmark contract (see `compare.py`) on kube-rs with its default features, so rustls and ring.

use std::{env, error::Error, pin::pin};

use futures_util::TryStreamExt;
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use kube::api::{ListParams, Patch, PatchParams, WatchEvent, WatchParams};
use kube::{Api, Client, Config, config::KubeConfigOptions};

const NAMESPACE: &str = "bench";
const USAGE: &str = "usage: version | get N | list | scan | watch N | patch N | threads N";
const TASKS: usize = 16;

#[derive(Default)]
struct Sums {
    pods: usize,
    containers: usize,
}

impl Sums {
    fn add(&mut self, pod: &Pod) {
        self.pods += 1;
        self.containers += pod.spec.as_ref().map_or(0, |spec| spec.containers.len());
    }

    fn print(&self) {
        println!("pods={} containers={}", self.pods, self.containers);
    }
}

async fn get(pods: Api<Pod>, count: usize) -> kube::Result<Sums> {
    let mut sums = Sums::default();
    for _ in 0..count {
        sums.add(&pods.get("pod-00000").await?);
    }
    Ok(sums)
}

// All but one task are sequential, so a single-threaded runtime spares this peer the cross-thread wake-ups.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut args = env::args().skip(1);
    let task = args.next().ok_or(USAGE)?;
    let count: Option<usize> = args.next().map(|n| n.parse()).transpose()?;

    let client = Client::try_from(Config::from_kubeconfig(&KubeConfigOptions::default()).await?)?;
    let pods: Api<Pod> = Api::namespaced(client.clone(), NAMESPACE);
    let mut sums = Sums::default();

    match (task.as_str(), count) {
        ("version", None) => println!("{}", client.apiserver_version().await?.git_version),
        ("get", Some(count)) => get(pods, count).await?.print(),
        ("list", None) => {
            let list = pods.list(&ListParams::default()).await?;
            list.iter().for_each(|pod| sums.add(pod));
            sums.print();
        }
        ("scan", None) => {
            let mut params = ListParams::default().limit(500);
            loop {
                let page = pods.list(&params).await?;
                page.iter().for_each(|pod| sums.add(pod));
                params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
                if params.continue_token.is_none() {
                    break;
                }
            }
            sums.print();
        }
        ("watch", Some(count)) => {
            let mut events = pin!(pods.watch(&WatchParams::default().disable_bookmarks(), "").await?);
            while sums.pods < count {
                match events.try_next().await?.ok_or("the watch ended early")? {
                    WatchEvent::Added(pod) | WatchEvent::Modified(pod) | WatchEvent::Deleted(pod) => {
                        sums.add(&pod)
                    }
                    WatchEvent::Bookmark(_) => {}
                    WatchEvent::Error(status) => return Err(format!("{status:?}").into()),
                }
            }
            sums.print();
        }
        ("patch", Some(count)) => {
            let config_maps: Api<ConfigMap> = Api::namespaced(client, NAMESPACE);
            let mut total = 0;
            for n in 1..=count {
                let patch = Patch::Merge(serde_json::json!({ "data": { "n": n.to_string() } }));
                let reply = config_maps.patch("counter", &PatchParams::default(), &patch).await?;
                total += reply.data.ok_or("the reply has no data")?["n"].parse::<usize>()?;
            }
            println!("patches={count} total={total}");
        }
        ("threads", Some(count)) => {
            let workers: Vec<_> =
                (0..TASKS).map(|_| tokio::spawn(get(pods.clone(), count / TASKS))).collect();
            for worker in workers {
                let part = worker.await??;
                sums.pods += part.pods;
                sums.containers += part.containers;
            }
            sums.print();
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
