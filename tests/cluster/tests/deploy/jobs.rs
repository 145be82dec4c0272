use std::time::Duration;

use cluster_tests::PATIENCE;
use kubernetes::{
    Result,
    client::V1Job,
    utils::{JobOutcome, ProblemKind, RunJob, run_cron_job, run_job},
};

use crate::*;

fn run(namespace: &Namespace, job: Value) -> RunJob {
    run_job(&Resources::<V1Job>::new(&client()).in_namespace(namespace.name()), job).timeout(PATIENCE)
}

fn with_log(job: RunJob) -> (Result<JobOutcome>, Vec<String>) {
    let mut lines = Vec::new();
    (job.call_with_progress(|line| lines.push(line.text())), lines)
}

#[test]
fn a_job_s_whole_log_is_streamed_and_it_is_deleted_if_asked() {
    let namespace = Namespace::create();
    let init = json!([{"name": "setup", "image": cluster_tests::IMAGE, "command": ["echo", "0"]}]);
    // The node's runtime drops the end of a flood if the container exits at once.
    let mut job = with_pod(workload("Job", "", "seq 19999; sleep 3; echo 20000"), "initContainers", init);
    job["spec"]["ttlSecondsAfterFinished"] = 0.into();
    let (outcome, lines) = with_log(run(&namespace, job).delete(true));
    let outcome = outcome.unwrap();
    assert!(
        outcome.succeeded && outcome.exit_code == Some(0) && outcome.log_errors.is_empty(),
        "{outcome:?}"
    );
    assert!(lines.into_iter().eq((0..=20_000).map(|number| number.to_string())));
    eventually("the pods to go", || namespace.kubectl(&["get", "jobs,pods", "-o", "name"]).is_empty());
}

#[test]
fn the_log_goes_on_through_retries_and_the_last_exit_code_is_returned() {
    let namespace = Namespace::create();
    for (policy, limit) in [("Never", 1), ("OnFailure", 2)] {
        let job = workload("Job", &policy.to_lowercase(), "echo first; sleep 1; echo last; exit 7");
        let mut job = with_pod(job, "restartPolicy", json!(policy));
        job["spec"]["backoffLimit"] = limit.into();
        let (outcome, lines) = with_log(run(&namespace, job));
        let outcome = outcome.unwrap();
        assert_eq!(
            (outcome.succeeded, outcome.exit_code, &*outcome.reason),
            (false, Some(7), "BackoffLimitExceeded")
        );
        assert_eq!(lines[..4], ["first", "last", "first", "last"]);
        namespace.kubectl(&["get", "job", outcome.job.metadata().name()]);
    }
}

#[test]
fn a_cron_job_s_job_is_the_one_that_kubectl_makes() {
    let namespace = Namespace::create();
    let metadata = json!({"labels": {"team": "a"}, "annotations": {"note": "b"}});
    let template = json!({"metadata": metadata, "spec": workload("Job", "", "echo tidy")["spec"]});
    let spec = json!({"schedule": "0 0 1 1 *", "suspend": true, "jobTemplate": template});
    let name = "n".repeat(52);
    let mut cron_job =
        json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": name}, "spec": spec});
    apply(&namespace, &[cron_job.clone()]).call().unwrap();
    let cron_jobs = handle(&namespace, "cj");
    let ours = json!(run_cron_job(&cron_jobs, &name).timeout(PATIENCE).call().unwrap().job);
    let theirs = cluster().kubectl_json(&[
        "create",
        "job",
        "it",
        "-n",
        namespace.name(),
        &format!("--from=cronjob/{name}"),
    ]);
    for part in
        ["/metadata/labels", "/metadata/annotations", "/metadata/ownerReferences", "/spec/template/spec"]
    {
        assert_eq!(ours.pointer(part), theirs.pointer(part));
    }

    cron_job["spec"]["successfulJobsHistoryLimit"] = 0.into();
    apply(&namespace, &[cron_job]).call().unwrap();
    assert_eq!(with_log(run_cron_job(&cron_jobs, &name).timeout(PATIENCE)).1, ["tidy"]);
    assert!(run_cron_job(&cron_jobs, "absent").call().unwrap_err().is_not_found());
    assert_mentions(
        &run_cron_job(&handle(&namespace, "deploy"), "web").call().unwrap_err(),
        &["expected a CronJob"],
    );
}

#[test]
fn a_pod_that_cannot_start_is_an_error_that_says_why() {
    let namespace = Namespace::create();
    let job = workload("Job", "", "true");
    for (job, seconds, kind, cause) in [
        (with_invalid_image(job.clone()), 300, ProblemKind::Image, "InvalidImageName"),
        (
            with_container(job.clone(), "envFrom", json!([{"secretRef": {"name": "db"}}])),
            30,
            ProblemKind::MissingConfig,
            "\"db\" not found",
        ),
        (
            with_pod(job.clone(), "nodeSelector", json!({"no": "such"})),
            4,
            ProblemKind::Unschedulable,
            "didn't match",
        ),
        (with_container(job.clone(), "command", json!(["/absent"])), 300, ProblemKind::Crash, "/absent"),
        (
            with_pod(job.clone(), "securityContext", json!({"runAsNonRoot": true})),
            30,
            ProblemKind::Other,
            "as root",
        ),
        (
            with_pod(job, "serviceAccountName", json!("absent")),
            30,
            ProblemKind::Other,
            "\"absent\" not found",
        ),
    ] {
        let error =
            run(&namespace, job).start_timeout(Duration::from_secs(seconds)).delete(true).call().unwrap_err();
        assert_mentions(&error, &[cause]);
        assert_eq!((error.is_timeout(), error.diagnoses()[0].problems[0].kind), (false, kind));
    }
    assert_eq!(namespace.kubectl(&["get", "jobs", "-o", "name"]), "");
}

#[test]
fn a_run_ends_on_a_timeout_a_stop_a_deletion_or_the_job_s_own_deadline() {
    let namespace = Namespace::create();
    let endless = |name| workload("Job", name, "echo begun; sleep 3600");
    assert!(
        run(&namespace, endless("late")).timeout(Duration::from_secs(1)).call().unwrap_err().is_timeout()
    );

    let job = run(&namespace, endless("stopped")).delete(true);
    let stopper = job.stopper();
    assert_mentions(
        &job.call_with_progress(|_| stopper.stop()).unwrap_err(),
        &["/stopped: the run was stopped"],
    );
    let delete = |_: &_| drop(namespace.kubectl(&["delete", "job", "deleted"]));
    assert_mentions(
        &run(&namespace, endless("deleted")).call_with_progress(delete).unwrap_err(),
        &["deleted before"],
    );
    assert_eq!(namespace.kubectl(&["get", "jobs", "-o", "name"]), "job.batch/late\n");

    let mut job = endless("limited");
    job["spec"]["activeDeadlineSeconds"] = 3.into();
    assert_mentions(&with_log(run(&namespace, job)).0.unwrap(), &["has failed", "DeadlineExceeded"]);
}

#[test]
fn a_log_that_the_role_may_not_read_does_not_fail_the_job() {
    let namespace = Namespace::create();
    let jobs =
        Resources::<V1Job>::new(&client_with_role(&namespace, "jobs,pods")).in_namespace(namespace.name());
    let outcome = with_log(run_job(&jobs, workload("Job", "", "echo hidden")).timeout(PATIENCE)).0.unwrap();
    assert!(outcome.succeeded && outcome.log_errors[0].is_forbidden(), "{outcome:?}");
}
