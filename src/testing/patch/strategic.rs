//! Strategic merge: a merge patch whose lists merge by key, steered by `$` directives.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::testing::{
    failure::{Failure, Outcome},
    json::{Json, entries, fields},
    schema::{Strategy, Type},
};

const DIRECTIVE: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
const DELETE_VALUES: &str = "$deleteFromPrimitiveList/";
const SET_ORDER: &str = "$setElementOrder/";

/// `patch` is an object.
pub fn merge(target: &mut Value, patch: &Value, ty: Type) -> Outcome<()> {
    let target = fields(target);
    match &patch[DIRECTIVE] {
        Value::Null => {}
        directive if directive == "replace" => target.clear(),
        directive if directive == "delete" => {
            target.clear();
            return Ok(());
        }
        other => return Err(unknown_directive(other)),
    }
    if let Some(retained) = patch[RETAIN_KEYS].as_array() {
        target.retain(|name, _| retained.iter().any(|kept| kept == name));
    }
    for (name, value) in entries(patch) {
        if let Some(list) = name.strip_prefix(DELETE_VALUES) {
            if let Some(Value::Array(items)) = target.get_mut(list) {
                items.retain(|item| !value.items("").contains(item));
            }
        } else if let Some(list) = name.strip_prefix(SET_ORDER) {
            if patch.get(list).is_none() && target.contains_key(list) {
                merge_field(target, list, &Value::Array(Vec::new()), value, ty)?;
            }
        } else if name != DIRECTIVE && name != RETAIN_KEYS {
            merge_field(target, name, value, &patch[format!("{SET_ORDER}{name}")], ty)?;
        }
    }
    Ok(())
}

fn merge_field(
    target: &mut Map<String, Value>,
    name: &str,
    patch: &Value,
    order: &Value,
    parent: Type,
) -> Outcome<()> {
    let (ty, strategy) = parent.child(name);
    let old = target.remove(name);
    let new = match (patch, strategy) {
        (Value::Null, _) => return Ok(()),
        (Value::Object(_), _) if old.is_none() && patch.get(DIRECTIVE).is_some() => return Ok(()),
        (Value::Object(_), _) => {
            let mut new = old.filter(|_| strategy != Strategy::Replace).unwrap_or_default();
            merge(&mut new, patch, ty)?;
            new
        }
        (Value::Array(items), Strategy::MergeBy(_) | Strategy::MergeValues) => {
            let key = if let Strategy::MergeBy(key) = strategy { Some(key) } else { None };
            merge_list(old.unwrap_or_default().items(""), items, order, key, ty.item())?.into()
        }
        _ => patch.clone(),
    };
    target.insert(name.into(), new);
    Ok(())
}

fn merge_list(
    old: &[Value],
    patch: &[Value],
    order: &Value,
    key: Option<&str>,
    ty: Type,
) -> Outcome<Vec<Value>> {
    let id = |item: &Value| key.map_or(item, |key| &item[key]).to_string();
    let (directives, patch): (Vec<_>, Vec<_>) = patch.iter().partition(|item| item.get(DIRECTIVE).is_some());
    let mut merged = old.to_vec();
    for directive in directives {
        match directive[DIRECTIVE].as_str() {
            Some("replace") => return Ok(patch.into_iter().cloned().collect()),
            Some("delete") => {
                check_key(directive, key)?;
                merged.retain(|item| id(item) != id(directive));
            }
            _ => return Err(unknown_directive(&directive[DIRECTIVE])),
        }
    }
    let old_places = places(merged.iter().map(id));
    let mut merged_places = old_places.clone();
    for item in &patch {
        check_key(item, key)?;
        let place = *merged_places.entry(id(item)).or_insert(merged.len());
        match merged.get_mut(place) {
            Some(existing) if key.is_some() => merge(existing, item, ty)?,
            Some(_) => {}
            None => merged.push(Value::clone(item)),
        }
    }
    let patch_places = match order.as_array() {
        Some(order) => places(order.iter().map(id)),
        None => places(patch.into_iter().map(id)),
    };
    let (mut named, others): (Vec<_>, Vec<_>) =
        merged.into_iter().partition(|item| patch_places.contains_key(&id(item)));
    named.sort_by_cached_key(|item| patch_places.get(&id(item)));
    Ok(interleave(named, others, |item| old_places.get(&id(item)).copied()))
}

/// The items that the patch names keep its order. Each of the others goes before the first of them that it
/// preceded in the old list, so new items come first.
fn interleave(
    named: Vec<Value>,
    others: Vec<Value>,
    old_place: impl Fn(&Value) -> Option<usize>,
) -> Vec<Value> {
    let mut others = others.into_iter().peekable();
    let mut list = Vec::new();
    for item in named {
        list.extend(std::iter::from_fn(|| others.next_if(|other| old_place(other) < old_place(&item))));
        list.push(item);
    }
    list.extend(others);
    list
}

/// Where each id first occurs.
fn places(ids: impl DoubleEndedIterator<Item = String> + ExactSizeIterator) -> HashMap<String, usize> {
    ids.enumerate().rev().map(|(place, id)| (id, place)).collect()
}

fn check_key(item: &Value, key: Option<&str>) -> Outcome<()> {
    match key {
        Some(key) if item.get(key).is_none() => Err(Failure::internal(format_args!(
            "an item of a list does not contain declared merge key: {key}"
        ))),
        _ => Ok(()),
    }
}

fn unknown_directive(directive: &Value) -> Failure {
    Failure::internal(format_args!("unknown patch type: {directive}"))
}
