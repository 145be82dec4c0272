//! Built-in kinds: what the real server's Go code does to them, model by model.

mod cron;
mod defaults;
mod immutable;
mod jobs;
mod others;
mod place;
mod plugins;
mod pods;
mod quantities;
mod rules;
mod services;
mod workloads;
mod zeros;

use std::cell::RefCell;

use serde_json::Value;

pub use zeros::zero_object;

use crate::testing::{
    failure::Outcome,
    faults::Faults,
    operation::{Operation, Writer},
    schema::{Field, Schema, Type},
};
use place::Place;

/// Leaves `value` as the server would write it back.
pub fn fill_defaults(ty: Type, value: &mut Value) {
    match (ty, &mut *value) {
        (Type::Model(schema), Value::Object(_)) => {
            zeros::normalize(schema, value);
            defaults::fill(schema.0, value);
            for (name, field) in value.as_object_mut().into_iter().flatten() {
                fill_defaults(ty.child(name).0, field);
            }
        }
        (Type::List(ty), Value::Array(items)) => items.iter_mut().for_each(|item| fill_defaults(*ty, item)),
        (Type::Map(Type::Quantity), Value::Object(amounts)) => {
            amounts.values_mut().for_each(|amount| quantities::respell(amount, quantities::MILLI));
        }
        (Type::Map(ty), Value::Object(map)) => map.values_mut().for_each(|entry| fill_defaults(*ty, entry)),
        (Type::Quantity, _) => quantities::respell(value, quantities::NANO),
        _ => {}
    }
}

/// Sets the fields that the server works out itself, and that no manager owns.
pub fn assign(
    operation: &Operation,
    old: Option<&Value>,
    new: &mut Value,
    was_labelled: bool,
) -> Outcome<()> {
    let is_seed = operation.writer == Writer::Test;
    match operation.kind.built_in_name() {
        "DaemonSet" => workloads::count_template_generation(old, new),
        "Job" if old.is_none() => jobs::generate_selector(new, was_labelled),
        "PersistentVolumeClaim" => others::mirror_data_source(new),
        "Pod" if is_seed => pods::classify(new),
        "Pod" if old.is_some() && operation.subresource.is_empty() => {
            plugins::tolerate_lost_nodes(&mut new["spec"])
        }
        "Pod" if old.is_none() => {
            pods::classify(new);
            return plugins::admit_pod(operation, new);
        }
        // One that was dumped from another cluster keeps its address, whatever that cluster's range.
        "Service" if is_seed => return services::allocate(operation.store, Some(&new.clone()), new),
        "Service" => return services::allocate(operation.store, old, new),
        _ => {}
    }
    Ok(())
}

pub fn validate(schema: &Schema, old: Option<&Value>, new: &Value, faults: &mut Faults) {
    let found = RefCell::new(std::mem::take(faults));
    let object = Place::root(new, &found);
    validate_model(schema, &object);
    if let Some(old) = old {
        immutable::check(schema.0, old, &object);
    }
    *faults = found.take();
}

fn validate_model(schema: &Schema, place: &Place) {
    rules::check(schema, place);
    [pods::check, workloads::check, jobs::check, services::check, others::check]
        .iter()
        .for_each(|check| check(schema.0, place));
    for Field(name, ty, ..) in schema.1 {
        // Metadata is checked as any kind's is, and a status is left to its writer.
        if !matches!(*name, "metadata" | "status") && !place.value[name].is_null() {
            validate_value(*ty, &place.field(name));
        }
    }
}

fn validate_value(ty: Type, place: &Place) {
    match ty {
        Type::Model(schema) => validate_model(schema, place),
        Type::List(ty @ Type::Model(_)) => place.items().for_each(|item| validate_value(*ty, &item)),
        Type::Map(ty @ Type::Model(_)) => place.entries().for_each(|(_, entry)| validate_value(*ty, &entry)),
        _ => {}
    }
}
