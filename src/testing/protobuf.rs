//! The protobuf bodies that `kubectl create configmap` and its like send, with no way to ask for JSON.
//!
//! No API description has the field numbers, so only those that kubectl's generators use are here.
//! Any other field that carries something is refused, never dropped.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{
    failure::{Failure, Outcome},
    generated::{KINDS, V1Eviction},
    json::{Json, fields},
    schema::{Schema, Type},
};

pub const MEDIA_TYPE: &str = "application/vnd.kubernetes.protobuf";
const MAGIC: &[u8] = b"k8s\0";

/// `number=name` for each known field. Go writes most fields even when they are zero; a `*` marks those that
/// it writes only when set.
fn numbers(model: &str) -> &'static str {
    match model {
        "V1ClusterRole" | "V1Role" => "1=metadata 2=rules",
        "V1ClusterRoleBinding" | "V1RoleBinding" => "1=metadata 2=subjects 3=roleRef",
        "V1ConfigMap" => "1=metadata 2=data 3=binaryData 4=*immutable",
        "V1Container" => "1=name 2=image 3=command 4=args 6=ports 16=stdin 17=stdinOnce 18=tty",
        "V1ContainerPort" => "1=name 2=hostPort 3=containerPort 4=protocol",
        "V1CronJob" | "V1Deployment" | "V1Job" | "V1Namespace" => "1=metadata 2=spec 3=status",
        "V1CronJobSpec" => "1=schedule 5=jobTemplate",
        "V1DeleteOptions" => "1=*gracePeriodSeconds 4=propagationPolicy 5=dryRun",
        "V1DeploymentSpec" => "1=*replicas 2=selector 3=template 4=strategy 5=minReadySeconds 7=paused",
        "V1Eviction" => "1=metadata 2=deleteOptions",
        "V1JobSpec" => "6=template",
        "V1JobTemplateSpec" | "V1PodTemplateSpec" => "1=metadata 2=spec",
        "V1LabelSelector" => "1=matchLabels",
        "V1ObjectMeta" => {
            "1=name 2=generateName 3=namespace 7=generation 11=labels 12=annotations 14=finalizers"
        }
        "V1PodSpec" => "2=containers 3=restartPolicy 11=hostNetwork 12=hostPID 13=hostIPC",
        "V1PolicyRule" => "1=verbs 2=apiGroups 3=resources 4=resourceNames 5=nonResourceURLs",
        "V1RoleRef" => "1=apiGroup 2=kind 3=name",
        "V1Secret" => "1=metadata 2=data 3=type 4=stringData 5=*immutable",
        "V1ServiceAccount" => "1=metadata",
        "RbacV1Subject" => "1=kind 2=apiGroup 3=name 4=namespace",
        _ => "",
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Wire<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

const EMPTY: Wire = Wire::Bytes(&[]);

/// Decodes the body of a create.
pub fn decode(body: &[u8]) -> Outcome<Value> {
    let (types, message) =
        body.strip_prefix(MAGIC).ok_or_else(malformed).and_then(|rest| pair(Wire::Bytes(rest)))?;
    let (api_version, kind) = pair(types)?;
    let (api_version, kind) = (value(Type::Text, api_version)?, value(Type::Text, kind)?);
    let schema = match KINDS.iter().find(|row| api_version == row.api_version && kind == row.kind) {
        Some(row) => row.schema,
        None if kind == "Eviction" => &V1Eviction,
        None => return Err(unsupported(kind.text(""))),
    };
    let mut object = model(schema, message)?;
    object.set("/apiVersion", api_version);
    object.set("/kind", kind);
    Ok(object)
}

fn model(schema: &Schema, message: Wire) -> Outcome<Value> {
    let mut object = json!({});
    for (number, wire) in parse(message)? {
        let prefix = format!("{number}=");
        let entry = numbers(schema.0).split(' ').find_map(|entry| entry.strip_prefix(&prefix));
        let Some(field) = entry.and_then(|entry| schema.field(entry.trim_start_matches('*'))) else {
            if wire == EMPTY {
                continue;
            }
            return Err(unsupported(&format!("field {number} of {}", schema.0)));
        };
        let is_unset = matches!(wire, EMPTY | Wire::Number(0)) && entry == Some(field.0);
        match field.1 {
            // A create ignores it.
            _ if field.0 == "status" => {}
            Type::List(item) => match &mut object[field.0] {
                Value::Array(items) => items.push(value(*item, wire)?),
                absent => *absent = json!([value(*item, wire)?]),
            },
            Type::Map(item) => {
                let (key, entry) = pair(wire)?;
                fields(&mut object[field.0])
                    .insert(value(Type::Text, key)?.text("").into(), value(*item, entry)?);
            }
            _ if is_unset => {}
            ty => object[field.0] = value(ty, wire)?,
        }
    }
    Ok(object)
}

fn value(ty: Type, wire: Wire) -> Outcome<Value> {
    Ok(match (ty, wire) {
        (Type::Model(schema), _) => model(schema, wire)?,
        (Type::Text, Wire::Bytes(bytes)) => String::from_utf8_lossy(bytes).into(),
        (Type::Bytes, Wire::Bytes(bytes)) => BASE64_STANDARD.encode(bytes).into(),
        (Type::Int32 | Type::Int64, Wire::Number(number)) => number.cast_signed().into(),
        (Type::Bool, Wire::Number(number)) => (number != 0).into(),
        _ => return Err(malformed()),
    })
}

/// Fields 1 and 2 of a message, as in a map's entry.
fn pair(message: Wire<'_>) -> Outcome<(Wire<'_>, Wire<'_>)> {
    let fields = parse(message)?;
    let field = |wanted| fields.iter().find(|(number, _)| *number == wanted).map_or(EMPTY, |(_, wire)| *wire);
    Ok((field(1), field(2)))
}

fn parse(message: Wire<'_>) -> Outcome<Vec<(u64, Wire<'_>)>> {
    let Wire::Bytes(mut rest) = message else { return Err(malformed()) };
    let mut fields = Vec::new();
    while !rest.is_empty() {
        fields.push(next_field(&mut rest).ok_or_else(malformed)?);
    }
    Ok(fields)
}

fn next_field<'a>(rest: &mut &'a [u8]) -> Option<(u64, Wire<'a>)> {
    let (tag, number) = (varint(rest)?, varint(rest)?);
    let wire = match tag & 7 {
        0 => Wire::Number(number),
        2 => Wire::Bytes(rest.split_off(..usize::try_from(number).ok()?)?),
        _ => return None,
    };
    Some((tag >> 3, wire))
}

fn varint(rest: &mut &[u8]) -> Option<u64> {
    let last = rest.iter().take(10).position(|byte| *byte < 0x80)?;
    Some(rest.split_off(..=last)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
}

fn malformed() -> Failure {
    Failure::bad_request("the body is not valid protobuf")
}

fn unsupported(what: &str) -> Failure {
    Failure::unsupported_body(format_args!("protobuf for {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIG_MAP: &[u8] =
        b"k8s\0\x0a\x0f\x0a\x02v1\x12\x09ConfigMap\x12\x13\x0a\x07\x0a\x01a\x12\x00\x38\x00\x12\x06\x0a\x01k\x12\x01v\x20\x00";

    #[test]
    fn only_marked_zeros_are_kept() {
        let expected = json!({
            "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"k": "v"}, "immutable": false,
        });
        assert_eq!(decode(CONFIG_MAP).unwrap(), expected);
    }

    #[test]
    fn damaged_bodies_are_decoded_or_refused() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut body = CONFIG_MAP.to_vec();
            body[rng.usize(..CONFIG_MAP.len())] = rng.u8(..);
            body.truncate(rng.usize(20..80));
            assert!(
                decode(&body)
                    .map_or_else(|failure| matches!(failure.code(), 400 | 415), |object| object.is_object())
            );
        }
    }
}
