//! The functions that Kubernetes adds to the language, and that the crate `cel` lacks.

use std::{cmp::Ordering, collections::HashMap, sync::Arc};

use cel::{
    DeclarationError, Env, ExecutionError, ResolveResult, Value,
    common::{
        functions::Function,
        types::{DYN_TYPE, LIST_TYPE},
        value::{CowVal, Val},
    },
    objects::{Opaque, OptionalValue},
};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rust_decimal::{Decimal, prelude::ToPrimitive};

use super::{
    budget::{self, JOIN, REPLACE},
    semver::Version,
};
use crate::{
    labels::{is_label_key, is_label_value, is_subdomain},
    model::quantity,
    testing::{
        admission::custom::{
            formats::{self, Uri, is_identifier},
            pattern,
        },
        validate::is_label,
    },
};

/// What Go escapes in a path.
const PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// A value of a type that only this library has.
#[derive(Debug, PartialEq, Eq)]
enum Special {
    Quantity(Decimal),
    Version(Version),
    Url(String),
    Format(String),
}

impl Opaque for Special {
    fn runtime_type_name(&self) -> &str {
        match self {
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Version(_) => "kubernetes.Semver",
            Self::Url(_) => "kubernetes.URL",
            Self::Format(_) => "kubernetes.NamedFormat",
        }
    }
}

/// Names, each with the numbers of arguments that it takes. The interpreter wants a plain function for each.
macro_rules! table {
    ($($name:expr => $counts:expr),* $(,)?) => {
        [$(($name, $counts, (|args| dispatch($name, &args)) as Function)),*]
    };
}

pub fn declare(env: &mut Env) -> Result<(), DeclarationError> {
    let functions = table! {
        "isQuantity" => 1..=1, "quantity" => 1..=1, "sign" => 1..=1, "isSemver" => 1..=2, "semver" => 1..=2,
        "isURL" => 1..=1, "url" => 1..=1, "matches" => 2..=2, "optional.unwrap" => 1..=1, "format.named" => 1..=1,
        "format.dns1123Label" => 0..=0, "format.dns1123Subdomain" => 0..=0, "format.dns1035Label" => 0..=0,
        "format.dns1123LabelPrefix" => 0..=0, "format.dns1123SubdomainPrefix" => 0..=0,
        "format.dns1035LabelPrefix" => 0..=0, "format.qualifiedName" => 0..=0, "format.labelValue" => 0..=0,
        "format.uri" => 0..=0, "format.uuid" => 0..=0, "format.byte" => 0..=0, "format.date" => 0..=0,
        "format.datetime" => 0..=0,
    };
    let list_methods = table! {
        "isSorted" => 0..=0, "sum" => 0..=0, "min" => 0..=0, "max" => 0..=0, "first" => 0..=0, "last" => 0..=0,
        "indexOf" => 1..=1, "lastIndexOf" => 1..=1, "unwrapOpt" => 0..=0, JOIN => 0..=1,
    };
    let methods = table! {
        "matches" => 1..=1, "find" => 1..=1, "findAll" => 1..=2, REPLACE => 2..=3,
        "compareTo" => 1..=1, "isLessThan" => 1..=1, "isGreaterThan" => 1..=1,
        "add" => 1..=1, "sub" => 1..=1, "isInteger" => 0..=0, "asInteger" => 0..=0, "asApproximateFloat" => 0..=0,
        "major" => 0..=0, "minor" => 0..=0, "patch" => 0..=0, "validate" => 1..=1,
        "getScheme" => 0..=0, "getHost" => 0..=0, "getHostname" => 0..=0, "getPort" => 0..=0,
        "getEscapedPath" => 0..=0, "getQuery" => 0..=0,
    };
    for (receiver, rows) in
        [(None, &functions[..]), (Some(LIST_TYPE), &list_methods), (Some(DYN_TYPE), &methods)]
    {
        for (name, counts, function) in rows {
            for count in counts.clone() {
                let args: Vec<_> = (0..count).map(|_| DYN_TYPE).collect();
                let id = format!("kubernetes.{name}/{count}");
                match &receiver {
                    None => env.add_overload(name, &id, args, *function)?,
                    Some(receiver) => {
                        env.add_member_overload(name, &id, receiver.to_owned(), args, *function)?
                    }
                }
            }
        }
    }
    Ok(())
}

fn dispatch<'b, 'v>(name: &str, args: &[CowVal<'b, 'v>]) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let args = args.iter().map(|arg| Value::try_from(arg.as_ref())).collect::<Result<Vec<_>, _>>()?;
    let result = match (args.split_first(), args.first().and_then(special)) {
        (None, _) => Ok(wrap(Special::Format(name.trim_start_matches("format.").into()))),
        (Some((Value::List(items), rest)), _) => of_list(name, items, rest),
        (Some((Value::String(text), rest)), _) => of_text(name, text, rest),
        (Some((_, rest)), Some(value)) => of_special(name, value, rest),
        _ => Err(mismatch(name)),
    };
    let boxed: Box<dyn Val> = result?.try_into()?;
    Ok(CowVal::Owned(boxed))
}

fn mismatch(name: &str) -> ExecutionError {
    ExecutionError::no_such_overload(name, Vec::new())
}

fn wrap(value: Special) -> Value {
    Value::Opaque(Arc::new(value))
}

fn special(value: &Value) -> Option<&Special> {
    if let Value::Opaque(opaque) = value { opaque.downcast_ref() } else { None }
}

fn optional(value: Option<Value>) -> Value {
    Value::Opaque(Arc::new(value.map_or_else(OptionalValue::none, OptionalValue::of)))
}

fn of_list(name: &str, items: &[Value], args: &[Value]) -> ResolveResult {
    let index = |index: Option<usize>| Value::Int(index.map_or(-1, |index| index as i64));
    let order = |left: &&Value, right: &&Value| left.partial_cmp(right).unwrap_or(Ordering::Equal);
    let empty = || ExecutionError::function_error(name, format_args!("{name} called on empty list"));
    Ok(match (name, args) {
        ("isSorted", _) => items.is_sorted().into(),
        ("sum", _) => match items.split_first() {
            Some((first, rest)) => rest.iter().try_fold(first.clone(), |sum, item| sum + item.clone())?,
            None => Value::Int(0),
        },
        ("min", _) => items.iter().min_by(order).ok_or_else(empty)?.clone(),
        ("max", _) => items.iter().max_by(order).ok_or_else(empty)?.clone(),
        ("first", _) => optional(items.first().cloned()),
        ("last", _) => optional(items.last().cloned()),
        ("indexOf", [wanted]) => index(items.iter().position(|item| item == wanted)),
        ("lastIndexOf", [wanted]) => index(items.iter().rposition(|item| item == wanted)),
        ("optional.unwrap" | "unwrapOpt", _) => {
            let values =
                items.iter().filter_map(|item| <&OptionalValue>::try_from(item).ok()?.value().cloned());
            values.collect::<Vec<_>>().into()
        }
        (JOIN, []) => return of_list(name, items, &["".into()]),
        (JOIN, [Value::String(separator)]) => {
            budget::spend(items.len().saturating_mul(separator.len()))?;
            let texts = items
                .iter()
                .map(|item| if let Value::String(text) = item { Some(text.as_str()) } else { None });
            texts.collect::<Option<Vec<_>>>().ok_or_else(|| mismatch("join"))?.join(separator).into()
        }
        _ => return Err(mismatch(name)),
    })
}

fn of_text(name: &str, text: &str, args: &[Value]) -> ResolveResult {
    let malformed = || ExecutionError::function_error(name, format_args!("not a valid {name}"));
    let regex = |source: &str| match pattern::compile(source) {
        Ok(compiled) => compiled.map_err(|why| ExecutionError::function_error(name, why)),
        Err(_) => Err(ExecutionError::InternalError("a pattern is too large".into())),
    };
    // A negative limit is none.
    let limit = |rest: &[Value]| match rest {
        [Value::Int(limit)] => usize::try_from(*limit).unwrap_or(usize::MAX),
        _ => usize::MAX,
    };
    let version = || Version::parse(text, args == [Value::Bool(true)]);
    Ok(match (name, args) {
        ("matches", [Value::String(source)]) => regex(source)?.is_match(text).into(),
        ("find", [Value::String(source)]) => {
            regex(source)?.find(text).map_or("", |found| found.as_str()).into()
        }
        ("findAll", [Value::String(source), rest @ ..]) => regex(source)?
            .find_iter(text)
            .take(limit(rest))
            .map(|found| found.as_str())
            .collect::<Vec<_>>()
            .into(),
        (REPLACE, [Value::String(old), Value::String(new), rest @ ..]) => {
            let count = text.matches(old.as_str()).take(limit(rest)).count();
            budget::spend(count.saturating_mul(new.len()))?;
            text.replacen(old.as_str(), new, count).into()
        }
        ("isQuantity", _) => {
            (text == text.trim() && quantity::parse(text) != Err(quantity::Invalid::Malformed)).into()
        }
        ("quantity", _) => match quantity::parse(text) {
            Ok(amount) if text == text.trim() => wrap(Special::Quantity(amount)),
            Err(quantity::Invalid::TooLarge) => return Err(too_large()),
            _ => return Err(malformed()),
        },
        ("isSemver", _) => version().is_some().into(),
        ("semver", _) => wrap(Special::Version(version().ok_or_else(malformed)?)),
        ("isURL", _) => Uri::parse(text).is_some().into(),
        ("url", _) => Uri::parse(text).map(|_| wrap(Special::Url(text.into()))).ok_or_else(malformed)?,
        ("format.named", _) => optional(is_in_format(text, "").map(|_| wrap(Special::Format(text.into())))),
        _ => return Err(mismatch(name)),
    })
}

fn too_large() -> ExecutionError {
    ExecutionError::InternalError("a quantity is too large".into())
}

fn of_special(name: &str, value: &Special, args: &[Value]) -> ResolveResult {
    let order = match (value, args.first().and_then(special)) {
        (Special::Quantity(left), Some(Special::Quantity(right))) => Some(left.cmp(right)),
        (Special::Version(left), Some(Special::Version(right))) => Some(left.cmp(right)),
        _ => None,
    };
    let result = match (name, value, order, args) {
        ("compareTo", _, Some(order), _) => Some(Value::Int(order as i64)),
        ("isLessThan", _, Some(order), _) => Some(order.is_lt().into()),
        ("isGreaterThan", _, Some(order), _) => Some(order.is_gt().into()),
        (_, Special::Quantity(amount), ..) => return of_quantity(name, *amount, args),
        (_, Special::Version(version), ..) => (["major", "minor", "patch"].into_iter().zip(version.numbers))
            .find_map(|(part, number)| (part == name).then_some(Value::Int(number as i64))),
        (_, Special::Url(text), ..) => of_url(name, text),
        ("validate", Special::Format(format), _, [Value::String(text)]) => is_in_format(format, text)
            .map(|is_valid| optional((!is_valid).then(|| vec![format!("must be a valid {format}")].into()))),
        _ => None,
    };
    result.ok_or_else(|| mismatch(name))
}

fn of_quantity(name: &str, amount: Decimal, args: &[Value]) -> ResolveResult {
    let operand = match (args, args.first().and_then(special)) {
        ([Value::Int(integer)], _) => Some(Decimal::from(*integer)),
        (_, Some(Special::Quantity(other))) => Some(*other),
        _ => None,
    };
    let integer = amount.to_i64().filter(|_| amount.is_integer());
    Ok(match (name, operand) {
        ("add", Some(other)) => wrap(Special::Quantity(amount.checked_add(other).ok_or_else(too_large)?)),
        ("sub", Some(other)) => wrap(Special::Quantity(amount.checked_sub(other).ok_or_else(too_large)?)),
        ("sign", _) => Value::Int(amount.cmp(&Decimal::ZERO) as i64),
        ("isInteger", _) => integer.is_some().into(),
        ("asInteger", _) => {
            integer.ok_or_else(|| ExecutionError::function_error(name, "not an integer"))?.into()
        }
        ("asApproximateFloat", _) => amount.to_f64().ok_or_else(too_large)?.into(),
        _ => return Err(mismatch(name)),
    })
}

fn of_url(name: &str, text: &str) -> Option<Value> {
    let url = Uri::parse(text.split('#').next()?)?;
    Some(match name {
        "getScheme" => url.scheme.to_lowercase().into(),
        "getHost" => url.host.into(),
        "getHostname" => url.hostname.into(),
        "getPort" => url.port.into(),
        "getEscapedPath" => utf8_percent_encode(url.path, PATH).to_string().into(),
        "getQuery" => {
            let mut query = HashMap::<String, Vec<String>>::new();
            for (key, value) in url::form_urlencoded::parse(url.query.as_bytes()).into_owned() {
                query.entry(key).or_default().push(value);
            }
            query.into()
        }
        _ => return None,
    })
}

/// `None` if no format has this name.
fn is_in_format(name: &str, text: &str) -> Option<bool> {
    // A prefix may end in a dash, since more will follow.
    let completed = text.strip_suffix('-').filter(|start| !start.is_empty()).map(|start| format!("{start}a"));
    match name {
        "dns1123Label" => Some(is_label(text)),
        "dns1123Subdomain" => Some(is_subdomain(text)),
        "dns1035Label" => Some(is_identifier(text)),
        "dns1123LabelPrefix" | "dns1123SubdomainPrefix" | "dns1035LabelPrefix" => {
            is_in_format(name.trim_end_matches("Prefix"), completed.as_deref().unwrap_or(text))
        }
        "qualifiedName" => Some(is_label_key(text)),
        "labelValue" => Some(is_label_value(text)),
        "byte" | "date" | "datetime" | "uri" | "uuid" => formats::allows(name, text),
        _ => None,
    }
}
