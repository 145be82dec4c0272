//! A built-in kind's column, and the ways in which the server writes a cell.

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use crate::testing::json::{Json, entries, time};

/// The names of kinds, separated by spaces, and their columns.
pub type Kinds = &'static [(&'static str, &'static [Column])];

pub const NONE: &str = "<none>";
pub const UNKNOWN: &str = "<unknown>";
pub const UNSET: &str = "<unset>";

pub const NAME: Column = column("Name", Cell::Text("/metadata/name")).naming();
pub const AGE: Column = column("Age", Cell::Age("/metadata/creationTimestamp"));

/// All but the last two read the field at a pointer.
pub enum Cell {
    Text(&'static str),
    /// With what stands for an empty one. That is the field's default if it has one, which a plain fake lacks.
    TextOr(&'static str, &'static str),
    Number(&'static str),
    /// The length of a list or a map.
    Count(&'static str),
    Age(&'static str),
    /// A map, as in `a=b,c=d`.
    Labels(&'static str),
    /// A list, and the field of each item to show.
    Each(&'static str, &'static str),
    Written(fn(&Value) -> String),
    Computed(fn(&Value) -> Value),
}

pub struct Column {
    name: &'static str,
    cell: Cell,
    /// As the server declares it, which is `string` for many a number.
    type_: &'static str,
    format: &'static str,
    is_wide: bool,
}

pub const fn column(name: &'static str, cell: Cell) -> Column {
    Column { name, cell, type_: "string", format: "", is_wide: false }
}

impl Column {
    /// Printed only with `-o wide`.
    pub const fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    /// The column in which kubectl puts the kind before the name, when it prints several kinds.
    pub const fn naming(self) -> Self {
        Self { format: "name", ..self }
    }

    pub const fn typed(self, type_: &'static str) -> Self {
        Self { type_, ..self }
    }

    pub fn definition(&self) -> Value {
        json!({"name": self.name, "type": self.type_, "format": self.format, "description": "", "priority": u8::from(self.is_wide)})
    }

    pub fn cell(&self, object: &Value) -> Value {
        match self.cell {
            Cell::Text(field) => object.text(field).into(),
            Cell::TextOr(field, absent) => or(object.text(field), absent).into(),
            Cell::Number(field) => object.number(field).into(),
            Cell::Count(field) => count(object.at(field)).into(),
            Cell::Age(field) => age(object.text(field)).into(),
            Cell::Labels(field) => labels(object.at(field)).into(),
            Cell::Each(list, field) => each(object.items(list), field).join(",").into(),
            Cell::Written(write) => write(object).into(),
            Cell::Computed(compute) => compute(object),
        }
    }
}

pub fn or(text: &str, absent: &str) -> String {
    if text.is_empty() { absent } else { text }.into()
}

pub fn count(collection: &Value) -> usize {
    collection.items("").len() + entries(collection).count()
}

pub fn each<'a>(items: &'a [Value], field: &str) -> Vec<&'a str> {
    items.iter().map(|item| item.text(field)).collect()
}

/// The first text that is not empty.
pub fn first_of<'a>(object: &'a Value, fields: &[&str]) -> &'a str {
    fields.iter().map(|field| object.text(field)).find(|text| !text.is_empty()).unwrap_or_default()
}

pub fn labels(map: &Value) -> String {
    let pairs: Vec<_> = entries(map).map(|(key, value)| format!("{key}={}", value.text(""))).collect();
    or(&pairs.join(","), NONE)
}

/// As in `a,b,c + 2 more...`.
pub fn abridged(shown: &[String], total: usize, separator: &str) -> String {
    let more = total.saturating_sub(shown.len());
    shown.join(separator) + &if more > 0 { format!(" + {more} more...") } else { String::new() }
}

pub fn age(text: &str) -> String {
    time(text).map_or(UNKNOWN.into(), |time| duration(Utc::now() - time))
}

type Unit = (i64, char);

const SECOND: Unit = (1, 's');
const MINUTE: Unit = (60, 'm');
const HOUR: Unit = (3600, 'h');
const DAY: Unit = (24 * HOUR.0, 'd');
const YEAR: Unit = (365 * DAY.0, 'y');

/// The seconds below which a duration is written in a unit, and the unit of the remainder, if that is shown.
const SCALES: [(i64, Unit, Option<Unit>); 8] = [
    (2 * MINUTE.0, SECOND, None),
    (10 * MINUTE.0, MINUTE, Some(SECOND)),
    (3 * HOUR.0, MINUTE, None),
    (8 * HOUR.0, HOUR, Some(MINUTE)),
    (2 * DAY.0, HOUR, None),
    (8 * DAY.0, DAY, Some(HOUR)),
    (2 * YEAR.0, DAY, None),
    (8 * YEAR.0, YEAR, Some(DAY)),
];

/// Clocks may differ by a second.
pub fn duration(duration: TimeDelta) -> String {
    let seconds = match duration.num_seconds() {
        ..-1 => return "<invalid>".into(),
        seconds => seconds.max(0),
    };
    let (_, (size, unit), smaller) =
        SCALES.into_iter().find(|scale| seconds < scale.0).unwrap_or((0, YEAR, None));
    match smaller.map(|(small, unit)| (seconds % size / small, unit)) {
        Some((rest @ 1.., small_unit)) => format!("{}{unit}{rest}{small_unit}", seconds / size),
        _ => format!("{}{unit}", seconds / size),
    }
}
