//! Creates a CronJob from JSON, runs its Job by hand, waits for it, prints its output and deletes both.

mod common;

use std::io;

use common::TIMEOUT;
use kubernetes::{Result, Value, client::*, json, utils};

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let (batch, v1) = (BatchV1Api::new(client), CoreV1Api::new(client));

        // Any call takes a `Value` as its body, with the field names of a manifest.
        let container = json!({"name": "main", "image": common::image(), "command": ["expr", "6", "*", "7"]});
        let pod_spec = json!({"containers": [container], "restartPolicy": "Never"});
        let body = json!({
            "metadata": {"name": "answer"},
            "spec": {"schedule": "@daily", "suspend": true, "jobTemplate": {"spec": {"template": {"spec": pod_spec}}}},
        });
        let cron_job = batch.create_namespaced_cron_job(namespace, body).call()?;

        // Any reply can be had as a `Value`, or as bytes.
        let read = batch.read_namespaced_cron_job("answer", namespace);
        println!("the schedule is {}", read.clone().call_as::<Value>()?["spec"]["schedule"]);
        println!("the reply has {} bytes", io::copy(&mut read.call_raw()?, &mut io::sink())?);

        let job = V1Job::new()
            .with_metadata(V1ObjectMeta::new().with_name("answer-now"))
            .with_spec(cron_job.spec().job_template().spec().clone());
        batch.create_namespaced_job(namespace, job).call()?;
        batch.read_namespaced_job("answer-now", namespace).wait_until(TIMEOUT, utils::job_succeeded)?;
        for pod in v1.list_namespaced_pod(namespace).label_selector("job-name=answer-now").call()? {
            print!(
                "the job printed {}",
                v1.read_namespaced_pod_log(pod.metadata().name(), namespace).call()?
            );
        }

        // Without a policy, a Job leaves its pods behind.
        batch.delete_namespaced_job("answer-now", namespace).propagation_policy("Foreground").call()?;
        batch.read_namespaced_job("answer-now", namespace).wait_deleted(TIMEOUT)?;
        batch.delete_namespaced_cron_job("answer", namespace).call()?;
        println!("{} pods are left", v1.list_namespaced_pod(namespace).call()?.items().len());
        Ok(())
    })
}
