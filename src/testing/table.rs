//! Objects as the rows that `kubectl get` prints.

mod cluster;
mod column;
mod custom;
mod events;
mod network;
mod pods;
mod storage;
mod workloads;

use serde_json::{Value, json};

use super::{
    json::Json,
    kinds::{Fields, Kind},
};
use column::Column;

pub struct Columns<'a>(Source<'a>);

enum Source<'a> {
    BuiltIn(&'static [Column]),
    Custom(Vec<custom::Column<'a>>),
}

impl<'a> Columns<'a> {
    /// `None` for a kind whose columns the fake lacks.
    pub fn of(kind: &'a Kind, subresource: &str) -> Option<Self> {
        let name = match &kind.fields {
            _ if subresource == "scale" => "Scale",
            Fields::Custom(version) => return Some(Self(Source::Custom(custom::columns(version)))),
            // Its version 1 has other fields.
            _ if kind.api_version == "autoscaling/v1" => return None,
            _ => &kind.kind,
        };
        let families =
            [cluster::KINDS, events::KINDS, network::KINDS, pods::KINDS, storage::KINDS, workloads::KINDS];
        let (_, columns) =
            families.into_iter().flatten().find(|(kinds, _)| kinds.split(' ').any(|it| it == name))?;
        Some(Self(Source::BuiltIn(columns)))
    }

    pub fn definitions(&self) -> Value {
        match &self.0 {
            Source::BuiltIn(columns) => columns.iter().map(Column::definition).collect(),
            Source::Custom(columns) => columns.iter().map(custom::Column::definition).collect(),
        }
    }

    /// Without the object.
    pub fn row(&self, object: &Value) -> Value {
        let cells: Value = match &self.0 {
            Source::BuiltIn(columns) => columns.iter().map(|column| column.cell(object)).collect(),
            Source::Custom(columns) => columns.iter().map(|column| column.cell(object)).collect(),
        };
        let mut row = json!({"cells": cells});
        if matches!(self.0, Source::BuiltIn(_)) && object["kind"] == "Pod" {
            row.set("/conditions", pods::row_conditions(object));
        }
        row
    }
}
