//! Server-side apply without admission: from what each manager last sent, and always forced.

use std::collections::HashSet;

use serde_json::Value;

use crate::testing::{
    json::{Json, entries, fields},
    shape::Shape,
};

type Merge = fn(&mut Value, &Value, Shape);

pub fn merge(live: &mut Value, wanted: &Value, shape: Shape) {
    merge_by(live, wanted, shape, merge);
}

/// Merges one level, and leaves each field or item to `merge`.
pub fn merge_by(live: &mut Value, wanted: &Value, shape: Shape, merge: Merge) {
    match wanted {
        Value::Object(wanted) if !shape.is_atomic() => {
            let live = fields(live);
            for (name, value) in wanted {
                merge(live.entry(name).or_insert(Value::Null), value, shape.child(name));
            }
        }
        Value::Array(items) if shape.is_keyed() => *live = merge_list(live, items, shape, merge).into(),
        _ => *live = wanted.clone(),
    }
}

/// The wanted items keep their order, and the others their places.
fn merge_list(live: &Value, wanted: &[Value], shape: Shape, merge: Merge) -> Vec<Value> {
    let existing = shape.by_id(live);
    let wanted_ids: Vec<_> = wanted.iter().map(|item| shape.id(item)).collect();
    let is_wanted: HashSet<_> = wanted_ids.iter().collect();
    let mut shared = wanted_ids.iter().enumerate().filter(|(_, id)| existing.contains_key(*id)).peekable();
    let mut merged = wanted.iter().zip(&wanted_ids).map(|(item, id)| {
        let mut merged = existing.get(id).copied().cloned().unwrap_or_default();
        merge(&mut merged, item, shape.item());
        merged
    });
    let mut list = Vec::new();
    for item in live.items("") {
        let id = shape.id(item);
        if let Some((place, _)) = shared.next_if(|(_, next)| **next == id) {
            let taken = wanted.len() - merged.len();
            list.extend(merged.by_ref().take(place + 1 - taken));
        } else if !is_wanted.contains(&id) {
            list.push(item.clone());
        }
    }
    list.extend(merged);
    list
}

/// Takes out of what a manager `sent` whatever a write has changed from `old` to `new`, as that is now the
/// writer's. Returns whether `sent` itself is still the manager's.
pub fn disown(sent: &mut Value, old: &Value, new: &Value, shape: Shape) -> bool {
    match sent {
        Value::Object(fields) if !shape.is_atomic() => {
            fields.retain(|name, field| disown(field, &old[name], &new[name], shape.child(name)));
        }
        Value::Array(items) if shape.is_keyed() => {
            let lists = [old, new].map(|list| shape.by_id(list));
            items.retain_mut(|item| {
                let id = shape.id(item);
                let [old, new] = lists.each_ref().map(|list| list.get(&id).copied().unwrap_or(&Value::Null));
                disown(item, old, new, shape.item())
            });
        }
        _ => return old == new,
    }
    !new.is_null() || old.is_null()
}

/// Removes from `live` what a manager sent as `previous`, unless it is in one of `kept`. Returns whether `live`
/// itself should go.
pub fn withdraw(live: &mut Value, previous: &Value, kept: &[&Value], shape: Shape) -> bool {
    let is_spent = match live {
        Value::Object(fields) if !shape.is_atomic() => {
            for (name, sent) in entries(previous) {
                let kept: Vec<_> = kept.iter().filter_map(|other| other.get(name)).collect();
                if fields.get_mut(name).is_some_and(|field| withdraw(field, sent, &kept, shape.child(name))) {
                    fields.remove(name);
                }
            }
            fields.is_empty()
        }
        Value::Array(items) if shape.is_keyed() => {
            let sent = shape.by_id(previous);
            let kept: Vec<_> = kept.iter().map(|other| shape.by_id(other)).collect();
            items.retain_mut(|item| {
                let id = shape.id(item);
                let Some(sent) = sent.get(&id) else { return true };
                let kept: Vec<_> = kept.iter().filter_map(|other| other.get(&id).copied()).collect();
                !kept.is_empty() && !withdraw(item, sent, &kept, shape.item())
            });
            items.is_empty()
        }
        _ => true,
    };
    is_spent && kept.is_empty()
}
