//! The next status of one container.

use std::time::Duration;

use serde_json::{Value, json};

use super::references;
use crate::{
    model::pointer::{container_statuses, controller_of},
    testing::{
        controllers::{Context, Image, context::hash, image::Behavior, name, namespace, uid},
        json::{Json, now},
    },
};

/// A real container gets this far in about a minute, and it is where a wait gives up on it.
const FIRST_RESTARTS: i64 = 3;
const FIRST_BACK_OFF: Duration = Duration::from_secs(5);
/// That of a process which SIGTERM has ended.
const TERMINATED: i32 = 143;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Init,
    Sidecar,
    Main,
}

pub struct Container<'a> {
    pod: &'a Value,
    spec: &'a Value,
    role: Role,
    status: Value,
}

impl<'a> Container<'a> {
    pub fn new(pod: &'a Value, spec: &'a Value, role: Role) -> Self {
        let status = container_statuses(pod).find(|status| status["name"] == spec["name"]).cloned();
        let status = status.unwrap_or_else(|| {
            json!({
                "name": spec.text("/name"), "image": spec.text("/image"), "imageID": "",
                "ready": false, "restartCount": 0, "started": false, "lastState": {},
            })
        });
        Self { pod, spec, role, status }
    }

    /// Its status while it may not start. One that has started is left as it is.
    pub fn hold(mut self, reason: &str) -> Value {
        if !self.status.has("/containerID") {
            self.wait(reason, None);
        }
        self.status
    }

    pub fn run(mut self, cx: &mut Context) -> Value {
        // One that will be restarted rests in `waiting`, so this one has ended for good.
        if self.status.has("/state/terminated") {
            return self.status;
        }
        let image = self.spec.text("/image");
        if self.status["image"] != image {
            if self.is_running() {
                self.status.set("/lastState", json!({"terminated": termination(&self.status, TERMINATED)}));
            }
            self.status.set("/image", image);
            self.wait("ContainerCreating", None);
        }
        let Image { behavior, log } = self.image(cx);
        if !self.is_running()
            && let Some((reason, message)) = self.obstacle(cx, behavior)
        {
            self.warn(cx, "Failed", &format!("Error: {message}"));
            self.wait(reason, Some(&message));
            return self.status;
        }
        match behavior {
            Behavior::Unpullable => {}
            Behavior::Runs { .. } if self.role == Role::Init => self.exit(cx, 0, &log),
            Behavior::Exits(code) => self.exit(cx, code, &log),
            Behavior::Runs { is_ready } => {
                self.start(cx, &log);
                self.status.set("/ready", is_ready);
                if !is_ready {
                    self.warn(cx, "Unhealthy", "Readiness probe failed: the image is set to be unready");
                }
            }
        }
        self.status
    }

    fn image(&self, cx: &Context) -> Image {
        let controller = controller_of(self.pod);
        let is_task =
            self.role == Role::Main && controller["kind"] == "Job" && controller["apiVersion"] == "batch/v1";
        let set = cx.controllers.images.get(self.spec.text("/image")).cloned();
        set.unwrap_or_else(|| if is_task { Image::exiting(0) } else { Image::running() })
    }

    fn obstacle(&self, cx: &mut Context, behavior: Behavior) -> Option<(&'static str, String)> {
        let image = self.spec.text("/image");
        match behavior {
            Behavior::Unpullable if self.spec["imagePullPolicy"] == "Never" => {
                let message = format!("Container image {image:?} is not present with pull policy of Never");
                Some(("ErrImageNeverPull", message))
            }
            Behavior::Unpullable => Some(("ImagePullBackOff", format!("Back-off pulling image {image:?}"))),
            _ => references::missing_variable(cx, self.spec).map(|why| ("CreateContainerConfigError", why)),
        }
    }

    fn is_running(&self) -> bool {
        self.status.has("/state/running")
    }

    fn restarts(&self) -> i64 {
        self.status.number("/restartCount")
    }

    /// Starts a run, unless one is going on.
    fn start(&mut self, cx: &mut Context, log: &str) {
        let is_new = !self.is_running();
        cx.controllers.logs.write(uid(self.pod), self.spec.text("/name"), log, is_new);
        if !is_new {
            return;
        }
        let restarts = (self.restarts() + i64::from(self.status.has("/containerID"))).min(i32::MAX.into());
        let id = hash((uid(self.pod), self.spec.text("/name"), restarts));
        self.status.set("/restartCount", restarts);
        self.status.set("/containerID", format!("fake://{id:016x}"));
        self.status.set("/imageID", format!("fake://{:016x}", hash(self.spec.text("/image"))));
        self.status.set("/state", json!({"running": {"startedAt": now()}}));
        self.status.set("/started", true);
    }

    fn exit(&mut self, cx: &mut Context, code: i32, log: &str) {
        let is_restarted = match self.pod.text("/spec/restartPolicy") {
            _ if self.role == Role::Sidecar => true,
            "Never" => false,
            "OnFailure" => code != 0,
            _ => code != 0 || self.role != Role::Init,
        };
        if is_restarted {
            return self.crash(cx, code, log);
        }
        self.start(cx, log);
        self.status = ended(&self.status, code);
        self.status.set("/ready", self.role == Role::Init && code == 0);
    }

    fn crash(&mut self, cx: &mut Context, code: i32, log: &str) {
        let mark = format!("crash of {}", self.spec.text("/name"));
        let is_looping = self.status["state"]["waiting"]["reason"] == "CrashLoopBackOff"
            && self.status["lastState"]["terminated"]["exitCode"] == code;
        if is_looping && !cx.has_passed(self.pod, &mark, self.back_off()) {
            return;
        }
        self.start(cx, log);
        self.status.set("/restartCount", self.restarts().max(FIRST_RESTARTS));
        self.status.set("/lastState", json!({"terminated": termination(&self.status, code)}));
        let (own, pod) = (self.spec.text("/name"), format!("{}_{}", name(self.pod), namespace(self.pod)));
        let message = format!("Back-off restarting failed container {own} in pod {pod}({})", uid(self.pod));
        self.wait("CrashLoopBackOff", Some(&message));
        self.warn(cx, "BackOff", &message);
        cx.clear_mark(self.pod, &mark);
    }

    /// It doubles without a cap, so that skipping a year takes a few steps.
    fn back_off(&self) -> Duration {
        let doublings = self.restarts().try_into().unwrap_or(0);
        2u32.checked_pow(doublings).map_or(Duration::MAX, |factor| FIRST_BACK_OFF.saturating_mul(factor))
    }

    fn wait(&mut self, reason: &str, message: Option<&str>) {
        self.status.set("/state", json!({"waiting": {"reason": reason}}));
        self.status.set("/state/waiting/message", message);
        ["/ready", "/started"].iter().for_each(|field| self.status.set(field, false));
    }

    fn warn(&self, cx: &mut Context, reason: &str, message: &str) {
        let list = if self.role == Role::Main { "containers" } else { "initContainers" };
        cx.warn_about(
            self.pod,
            Some(&format!("spec.{list}{{{}}}", self.spec.text("/name"))),
            reason,
            message,
        );
    }
}

/// The status of a container whose pod has ended.
pub fn stopped(status: &Value) -> Value {
    if status.has("/state/running") { ended(status, TERMINATED) } else { status.clone() }
}

fn ended(running: &Value, code: i32) -> Value {
    let mut status = running.clone();
    status.set("/state", json!({"terminated": termination(running, code)}));
    ["/ready", "/started"].iter().for_each(|field| status.set(field, false));
    status
}

fn termination(running: &Value, code: i32) -> Value {
    json!({
        "containerID": running["containerID"],
        "exitCode": code,
        "reason": if code == 0 { "Completed" } else { "Error" },
        "startedAt": running.at("/state/running/startedAt"),
        "finishedAt": now(),
    })
}
