//! What must hold on the fake and on a real server alike. Each test has a namespace of its own.

mod conditions;
mod events;
mod finalizers;
mod informers;
mod runs;
mod stopping;
mod triggers;

use std::{
    any::Any,
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use kubernetes::{
    Error, Result, Value, client::*, controller::*, dynamic::Resources, informer::SharedInformer, json,
    utils::*, watch::Stopper,
};
use test_support::{PATIENCE, eventually};

const MOMENT: Duration = Duration::from_millis(20);

struct Place {
    client: ApiClient,
    namespace: String,
    maps: Resources<V1ConfigMap>,
    _server: Box<dyn Any + Send + Sync>,
}

impl Place {
    /// With a ConfigMap of each name.
    fn with(names: &[&str]) -> Self {
        let (server, client) = crate::server();
        let namespace = format!("test-{:08x}", fastrand::u32(..));
        CoreV1Api::new(&client).create_namespace(json!({"metadata": {"name": namespace}})).call().unwrap();
        let maps = Resources::new(&client).in_namespace(&namespace);
        let place = Self { client, namespace, maps, _server: Box::new(server) };
        names.iter().for_each(|name| drop(place.set(name, "0")));
        place
    }

    fn of<T: Resource>(&self) -> Resources<T> {
        Resources::new(&self.client).in_namespace(&self.namespace)
    }

    /// Creates or changes a ConfigMap.
    fn set(&self, name: &str, value: &str) -> V1ConfigMap {
        self.maps.create_or_update(json!({"metadata": {"name": name}, "data": {"value": value}})).unwrap().0
    }

    fn deployment(&self, name: &str) -> V1Deployment {
        let labels = json!({"app": name});
        let pod =
            json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
        let spec = json!({"selector": {"matchLabels": labels}, "template": pod});
        self.of().create(json!({"metadata": {"name": name}, "spec": spec})).call().unwrap()
    }
}

fn value(map: &V1ConfigMap) -> &str {
    map.data().get("value").map_or("", String::as_str)
}

/// A controller on a thread, which is stopped when this is dropped.
pub struct Running {
    pub handle: Handle,
    stopper: Stopper,
    thread: Option<JoinHandle<Result<()>>>,
    ended: Receiver<String>,
}

impl Running {
    pub fn start<T: kubernetes::model::Object + Send + Sync + 'static>(
        controller: Controller<'static, T>,
    ) -> Self {
        let (handle, stopper, (sender, ended)) = (controller.handle(), controller.stopper(), mpsc::channel());
        let tell = move |run: &Reconciled| drop(sender.send(run.key.name().to_owned()));
        Self { handle, stopper, thread: Some(thread::spawn(|| controller.call_with_progress(tell))), ended }
    }

    /// Asserts which objects' runs end next.
    #[track_caller]
    pub fn ran(&self, names: &[&str]) {
        assert_eq!(Vec::from_iter(names.iter().map(|_| self.ended.recv_timeout(PATIENCE).unwrap())), names);
    }

    fn join(mut self) -> Result<()> {
        let thread = self.thread.take().unwrap();
        eventually(|| thread.is_finished());
        thread.join().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stopper.stop();
    }
}

/// A controller with one worker that does nothing, so that its runs end in the order of their causes.
fn idle<T>(objects: impl Into<SharedInformer<T>>) -> Controller<'static, T>
where
    T: kubernetes::model::Object + Send + Sync + 'static,
{
    Controller::new(objects, |_| Ok(Action::Done)).workers(1)
}
