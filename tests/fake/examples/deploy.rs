//! `examples/deploy.rs`.

#[path = "../../../examples/deploy.rs"]
#[allow(dead_code, reason = "its `main` is not called here")]
mod script;

use std::{fs, thread, time::Duration};

use kubernetes::{
    Result,
    client::*,
    dynamic::Resources,
    testing::{FakeCluster, Image},
    utils::ProblemKind,
};

use crate::PATIENCE;

fn cluster() -> Result<FakeCluster> {
    FakeCluster::builder().admission(true).controllers(true).start()
}

/// Deploys two replicas of `image`, with a ConfigMap called `settings`.
fn deploy(fake: &FakeCluster, image: &str, settings: &str) -> Result<()> {
    let manifests = format!(
        "
apiVersion: v1
kind: ConfigMap
metadata: {{name: {settings}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web}}
spec:
  replicas: 2
  selector: {{matchLabels: {{app: web}}}}
  template:
    metadata: {{labels: {{app: web}}}}
    spec:
      containers:
        - name: web
          image: {image}
          envFrom: [configMapRef: {{name: {settings}}}]
          readinessProbe: {{httpGet: {{port: 8080}}}}
"
    );
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("shop.yaml"), manifests)?;
    script::deploy(&fake.client(), &folder.path().to_string_lossy())
}

/// The image of each pod, once the cluster is at rest.
fn images(fake: &FakeCluster) -> Result<Vec<String>> {
    fake.settle();
    let pods = Resources::<V1Pod>::new(&fake.client()).list().call()?;
    Ok(pods.into_iter().map(|pod| pod.spec().containers()[0].image().to_owned()).collect())
}

fn has_config_map(fake: &FakeCluster, name: &str) -> Result<bool> {
    Ok(Resources::<V1ConfigMap>::new(&fake.client()).read(name).call_optional()?.is_some())
}

#[test]
fn a_release_replaces_the_pods_and_prunes_what_it_dropped() -> Result<()> {
    let fake = cluster()?;
    deploy(&fake, "web:1", "settings-1")?;
    deploy(&fake, "web:2", "settings-2")?;

    assert_eq!(images(&fake)?, ["web:2", "web:2"]);
    assert!(!has_config_map(&fake, "settings-1")?);
    Ok(())
}

#[test]
fn a_release_that_crashes_is_rolled_back_and_prunes_nothing() -> Result<()> {
    let fake = cluster()?;
    fake.set_image("web:2", Image::crashing("no database\n"));
    deploy(&fake, "web:1", "settings-1")?;

    let error = deploy(&fake, "web:2", "settings-2").unwrap_err();

    assert_eq!(error.diagnoses()[0].problems[0].log, ["no database"]);
    assert_eq!(images(&fake)?, ["web:1", "web:1"]);
    assert!(has_config_map(&fake, "settings-1")?);

    deploy(&fake, "web:3", "settings-3")?;
    assert_eq!(images(&fake)?, ["web:3", "web:3"]);
    Ok(())
}

#[test]
fn a_release_that_cannot_be_pulled_is_rolled_back_at_its_deadline() -> Result<()> {
    let fake = cluster()?;
    fake.set_image("web:2", Image::unpullable());
    deploy(&fake, "web:1", "settings")?;

    // The script blocks while it waits, so it needs a thread of its own for the test to move the time on.
    let error = thread::scope(|scope| {
        let script = scope.spawn(|| deploy(&fake, "web:2", "settings"));
        let deployment = Resources::<V1Deployment>::new(&fake.client()).read("web");
        deployment.wait_until(PATIENCE, |web| web.metadata().generation() == Some(2))?;
        fake.advance(Duration::from_secs(600));
        Result::<_>::Ok(script.join().unwrap().unwrap_err())
    })?;

    assert_eq!(error.diagnoses()[0].problems[0].kind, ProblemKind::Image);
    assert_eq!(images(&fake)?, ["web:1", "web:1"]);
    Ok(())
}
