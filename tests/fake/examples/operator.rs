//! `examples/operator.rs`.

#[path = "../../../examples/operator.rs"]
#[allow(dead_code, reason = "its `main` is not called here")]
mod program;

use std::{thread, time::Duration};

use kubernetes::{
    Result,
    client::*,
    crd,
    dynamic::Resources,
    json,
    testing::{FakeCluster, Image},
    watch::Stopper,
};

use crate::PATIENCE;
use program::Website;

/// A cluster with the operator at work, until this is dropped.
struct Setup {
    fake: FakeCluster,
    websites: Resources<Website>,
    stopper: Stopper,
}

impl Setup {
    fn start() -> Result<Self> {
        let fake = FakeCluster::builder().admission(true).controllers(true).start()?;
        let (client, stopper) = (fake.client(), Stopper::new());
        crd::Definition::of::<Website>().install(&client).call()?;
        let setup = Self { fake, websites: Resources::new(&client), stopper: stopper.clone() };
        thread::spawn(move || program::operate(&client, &stopper).unwrap());
        Ok(setup)
    }

    fn create_shop(&self, replicas: i32) -> Result<Website> {
        let spec = json!({"html": "<h1>Shop</h1>", "replicas": replicas});
        self.websites.create(json!({"metadata": {"name": "shop"}, "spec": spec})).call()
    }

    /// Waits until the condition `Ready` has this reason, for the latest spec.
    fn await_reason(&self, reason: &str) -> Result<Website> {
        self.websites.read("shop").wait_until(PATIENCE, |site| {
            let site = json!(site);
            let ready = &site["status"]["conditions"][0];
            ready["reason"] == reason && ready["observedGeneration"] == site["metadata"]["generation"]
        })
    }

    fn pod_count(&self) -> Result<usize> {
        self.fake.settle();
        Ok(Resources::<V1Pod>::new(&self.fake.client()).list().call()?.into_iter().count())
    }
}

impl Drop for Setup {
    fn drop(&mut self) {
        self.stopper.stop();
    }
}

#[test]
fn a_website_is_served_scaled_and_taken_down() -> Result<()> {
    let setup = Setup::start()?;
    setup.create_shop(2)?;
    setup.await_reason("Available")?;
    assert_eq!(setup.pod_count()?, 2);

    setup.websites.patch("shop", json!({"spec": {"replicas": 3}})).call()?;
    setup.await_reason("Available")?;
    assert_eq!(setup.pod_count()?, 3);

    setup.websites.delete("shop").call()?;
    setup.websites.read("shop").wait_deleted(PATIENCE)?;
    assert_eq!(setup.pod_count()?, 0);
    assert!(Resources::<V1Service>::new(&setup.fake.client()).read("shop").call_optional()?.is_none());
    Ok(())
}

#[test]
fn a_website_whose_image_cannot_be_pulled_stalls_and_then_recovers() -> Result<()> {
    let setup = Setup::start()?;
    setup.fake.set_image(&program::image(), Image::unpullable());
    setup.create_shop(1)?;
    setup.await_reason("Progressing")?;

    setup.fake.advance(Duration::from_secs(600));
    setup.await_reason("Stalled")?;

    setup.fake.set_image(&program::image(), Image::running());
    setup.await_reason("Available")?;
    Ok(())
}

#[test]
fn the_definition_refuses_a_negative_number_of_replicas() -> Result<()> {
    let error = Setup::start()?.create_shop(-1).unwrap_err();
    assert!(error.status() == Some(422) && error.to_string().contains("spec.replicas"), "{error}");
    Ok(())
}
