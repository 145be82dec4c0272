//! Jobs.

use kubernetes::{client::V1Job, utils::run_job};

use super::*;

fn job_spec(container: Value, restart_policy: &str, more: Value) -> Value {
    with(
        json!({"template": {"spec": with(pod_spec(container), json!({"restartPolicy": restart_policy}))}}),
        more,
    )
}

fn failed(reason: &str) -> Value {
    let verdict = format!("True {reason}");
    let conditions = json!({"FailureTarget": verdict, "Failed": verdict, "Complete": null});
    json!({"active": null, "failed": 1, "conditions": conditions})
}

#[test]
fn a_job_runs_each_index_once_resumed_and_keeps_its_count() {
    on_each_cluster(|cluster| {
        let more = json!({"completions": 3, "parallelism": 2, "completionMode": "Indexed", "suspend": true});
        cluster.create("jobs", "job", job_spec(cluster.exiting(0), "Never", more));
        let conditions = json!({"Suspended": "True JobSuspended"});
        cluster.expect_status(
            "jobs",
            "job",
            json!({"active": null, "startTime": null, "conditions": conditions}),
        );

        cluster.change("jobs", "job", json!({"suspend": false}));
        let verdict = "True CompletionsReached";
        let conditions =
            json!({"Suspended": "False JobResumed", "SuccessCriteriaMet": verdict, "Complete": verdict});
        let done = json!({"succeeded": 3, "ready": 0, "completedIndexes": "0-2", "conditions": conditions});
        assert!(cluster.expect_status("jobs", "job", done.clone())["status"]["completionTime"].is_string());
        let pod = |index| {
            json!({
                "metadata": {"finalizers": null, "labels": {"job-name": "job"}},
                "spec": {"hostname": format!("job-{index}")},
                "status": {"phase": "Succeeded", "conditions": {"Ready": "False PodCompleted"}},
            })
        };
        cluster.expect_all("pods", [0, 1, 2].map(pod).into());
        cluster.at("pods").delete("").ok();
        cluster.expect_all("pods", json!([]));
        cluster.expect_status("jobs", "job", done);
    });
}

#[test]
fn a_job_fails_by_its_limit_its_deadline_or_its_policy() {
    on_each_cluster(|cluster| {
        let rule = json!({"action": "FailJob", "onExitCodes": {"operator": "In", "values": [3]}});
        let cases = [
            ("limit", cluster.exiting(3), "OnFailure", json!({"backoffLimit": 1}), "BackoffLimitExceeded"),
            ("late", cluster.sleeping(), "Never", json!({"activeDeadlineSeconds": 2}), "DeadlineExceeded"),
            (
                "policy",
                cluster.exiting(3),
                "Never",
                json!({"podFailurePolicy": {"rules": [rule]}}),
                "PodFailurePolicy",
            ),
        ];
        for (name, container, restart_policy, more, _) in cases.clone() {
            cluster.create("jobs", name, job_spec(container, restart_policy, more));
        }
        cluster.pass(seconds(2));
        for (name, .., reason) in cases {
            cluster.expect_status("jobs", name, failed(reason));
        }
        cluster.expect_all(
            "pods",
            json!([{"metadata": {"generateName": "policy-"}, "status": {"phase": "Failed"}}]),
        );

        cluster.change("jobs", "policy", json!({"ttlSecondsAfterFinished": 0}));
        cluster.expect_gone("jobs", "policy");
        cluster.expect_all("pods", json!([]));
    });
}

#[test]
fn run_job_gets_the_log_and_the_exit_code() {
    with_admission(|cluster| {
        let spec = job_spec(cluster.exiting(3), "Never", json!({"backoffLimit": 0}));
        let mut lines = Vec::new();
        let run = run_job(&cluster.resources::<V1Job>(), json!({"spec": spec}));
        let outcome = run.call_with_progress(|line| lines.push(line.to_string())).unwrap();
        assert_eq!((outcome.reason.as_str(), outcome.exit_code), ("BackoffLimitExceeded", Some(3)));
        assert!(matches!(&lines[..], [only] if only.ends_with("bye")), "{lines:?}");
    });
}
