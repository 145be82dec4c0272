//! The objects that a command's arguments stand for.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::ResourceArgs;
use crate::{
    Result,
    dynamic::Resources,
    model::ObjectList,
    request::{List, Read},
    table::Row,
    watch::name_selector,
};

/// What [`ResourceArgs`] select: whole kinds, or objects by name.
///
/// Needs the feature `cli`.
#[derive(Clone, Debug)]
pub struct Selection {
    pub(super) targets: Vec<Target>,
    /// One object was named, so it is printed as itself and not as a list.
    pub(super) is_single: bool,
    pub(super) arguments: ResourceArgs,
}

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub resources: Resources<Value>,
    pub which: Which,
}

#[derive(Clone, Debug)]
pub(super) enum Which {
    /// As far as the selectors match.
    All,
    Named(String),
}

type Found<T> = Box<dyn Iterator<Item = Result<T>>>;

impl Selection {
    /// Fetches the objects, in the order of the arguments and page by page. After an error, such as for a
    /// name that does not exist, it goes on with the next name or kind.
    pub fn objects(&self) -> impl Iterator<Item = Result<Value>> {
        self.targets.iter().flat_map(|target| self.objects_of(target))
    }

    /// [`objects`](Self::objects), each with the handle on its kind in its namespace, to change it through.
    pub fn objects_with_handles(&self) -> impl Iterator<Item = Result<(Value, Resources<Value>)>> {
        self.targets.iter().flat_map(|target| {
            self.objects_of(target).map(|object| {
                let object = object?;
                let handle = target
                    .resources
                    .in_namespace(object["metadata"]["namespace"].as_str().unwrap_or_default());
                Ok((object, handle))
            })
        })
    }

    fn objects_of(&self, target: &Target) -> Found<Value> {
        match &target.which {
            Which::All => Box::new(self.list(target).iter()),
            Which::Named(name) => Box::new(self.read(target.resources.read(name)).into_iter()),
        }
    }

    /// `include` is what each row has of its object.
    pub(super) fn rows_of(&self, target: &Target, include: &str) -> Found<Row> {
        let Which::Named(name) = &target.which else {
            return Box::new(self.list(target).table().include_object(include).iter());
        };
        match self.read(target.resources.read(name).table().include_object(include)).transpose() {
            Ok(table) => Box::new(table.into_iter().flatten().map(Ok)),
            Err(error) => Box::new([Err(error)].into_iter()),
        }
    }

    pub(super) fn list(&self, Target { resources, which }: &Target) -> List<ObjectList<Value>> {
        let ResourceArgs { selector, field_selector, .. } = self.arguments.clone();
        match which {
            Which::All => {
                let list = resources.list().label_selector(selector.unwrap_or_default());
                list.field_selector(field_selector.unwrap_or_default())
            }
            Which::Named(name) => resources.list().field_selector(name_selector(name)),
        }
    }

    pub(super) fn read<T: DeserializeOwned>(&self, read: Read<T>) -> Option<Result<T>> {
        Some(read.call()).filter(|outcome| {
            !(self.arguments.ignore_not_found && outcome.as_ref().is_err_and(|error| error.is_not_found()))
        })
    }
}
