//! Prints the median time to start a fake cluster, and to bring up a Deployment on one.

use std::time::Instant;

use kubernetes::{Result, client::V1Deployment, dynamic::Resources, json, testing::FakeCluster};

fn whole_cluster() -> Result<FakeCluster> {
    FakeCluster::builder().admission(true).controllers(true).start()
}

fn deploy(replicas: u32) -> Result<FakeCluster> {
    let (fake, labels) = (whole_cluster()?, json!({"app": "web"}));
    let template =
        json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "web", "image": "web:1"}]}});
    let spec = json!({"replicas": replicas, "selector": {"matchLabels": labels}, "template": template});
    let deployments = Resources::<V1Deployment>::new(&fake.client());
    deployments.create(json!({"metadata": {"name": "web"}, "spec": spec})).call()?;
    fake.settle();
    assert_eq!(json!(deployments.read("web").call()?)["status"]["readyReplicas"], replicas);
    Ok(fake)
}

fn measure(task: &str, rounds: usize, run: impl Fn() -> Result<FakeCluster>) -> Result<()> {
    let time = |_| {
        let start = Instant::now();
        run().map(|_| start.elapsed())
    };
    let mut times = (0..rounds).map(time).collect::<Result<Vec<_>>>()?;
    times.sort();
    println!("{task}: {:.1?}", times[rounds / 2]);
    Ok(())
}

fn main() -> Result<()> {
    measure("start, plain", 101, FakeCluster::start)?;
    measure("start, with admission and controllers", 101, whole_cluster)?;
    measure("the same, and 3 ready pods", 21, || deploy(3))?;
    measure("the same, and 1,000 ready pods", 3, || deploy(1000))
}
