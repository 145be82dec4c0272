//! `PartialEq` for every model.

use super::reflect::{Record, View};

pub fn records(left: &dyn Record, right: &dyn Record) -> bool {
    let (left, right) = (left.parts(), right.parts());
    let same_field = |left: &Option<View>, right: &Option<View>| match (left, right) {
        (Some(left), Some(right)) => views(left, right),
        _ => left.is_none() && right.is_none(),
    };
    pairwise(&left.values, &right.values, same_field) && left.unknown == right.unknown
}

fn views(left: &View, right: &View) -> bool {
    match (*left, *right) {
        (View::Text(left), View::Text(right)) => left == right,
        (View::Int32(left), View::Int32(right)) => left == right,
        (View::Int64(left), View::Int64(right)) => left == right,
        (View::Double(left), View::Double(right)) => left == right,
        (View::Bool(left), View::Bool(right)) => left == right,
        (View::Time(left), View::Time(right)) => left == right,
        (View::Quantity(left), View::Quantity(right)) => left == right,
        (View::IntOrString(left), View::IntOrString(right)) => left == right,
        (View::Bytes(left), View::Bytes(right)) => left == right,
        (View::Json(left), View::Json(right)) => left == right,
        (View::RawJson(left), View::RawJson(right)) => left == right,
        (View::Record(left), View::Record(right)) => records(left, right),
        (View::Sequence(left), View::Sequence(right)) => pairwise(&left.views(), &right.views(), views),
        (View::Dictionary(left), View::Dictionary(right)) => {
            pairwise(&left.views(), &right.views(), |left, right| {
                left.0 == right.0 && views(&left.1, &right.1)
            })
        }
        _ => false,
    }
}

fn pairwise<T>(left: &[T], right: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
}
