//! Protobuf's wire format: numbered fields, each a varint or a run of bytes.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    /// The bytes are not protobuf.
    Malformed,
    /// They are, but of a field or a form that the catalogue lacks.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wire<'a> {
    Varint(u64),
    Bytes(&'a [u8]),
}

impl<'a> Wire<'a> {
    pub(crate) fn is_zero(self) -> bool {
        matches!(self, Self::Varint(0) | Self::Bytes([]))
    }

    pub(crate) fn bytes(self) -> Result<&'a [u8], Fault> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(Fault::Unknown) }
    }
}

pub(super) const LONGEST_VARINT: usize = 10;

/// The fields of a message, with their numbers.
#[derive(Clone)]
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl<'a> Iterator for Fields<'a> {
    type Item = Result<(i32, Wire<'a>), Fault>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        (!self.0.is_empty()).then(|| field(&mut self.0).inspect_err(|_| self.0 = &[]))
    }
}

#[inline]
fn field<'a>(rest: &mut &'a [u8]) -> Result<(i32, Wire<'a>), Fault> {
    let (number, is_bytes) = split_tag(varint(rest)?)?;
    let value = varint(rest)?;
    if !is_bytes {
        return Ok((number, Wire::Varint(value)));
    }
    let bytes = usize::try_from(value).ok().and_then(|length| rest.split_off(..length));
    Ok((number, Wire::Bytes(bytes.ok_or(Fault::Malformed)?)))
}

/// A field's number, and whether a length follows in place of the value.
#[inline]
pub(super) fn split_tag(tag: u64) -> Result<(i32, bool), Fault> {
    match (i32::try_from(tag >> 3), tag & 7) {
        (Ok(number @ 1..), type_ @ (0 | 2)) => Ok((number, type_ == 2)),
        // Values of fixed width, which no model has.
        (Ok(1..), 1 | 5) => Err(Fault::Unknown),
        _ => Err(Fault::Malformed),
    }
}

#[inline]
pub(super) fn varint(rest: &mut &[u8]) -> Result<u64, Fault> {
    // Most tags and lengths take one byte.
    if let [byte @ ..0x80, after @ ..] = *rest {
        *rest = after;
        return Ok(u64::from(*byte));
    }
    let mut value = 0;
    for (index, byte) in rest.iter().take(LONGEST_VARINT).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if *byte < 0x80 {
            *rest = &rest[index + 1..];
            return Ok(value);
        }
    }
    Err(Fault::Malformed)
}

/// Fields 1 and 2 of a message that has no other, such as a map's entry. An absent one is empty.
pub(crate) fn pair(message: &[u8]) -> Result<(&[u8], &[u8]), Fault> {
    let mut pair: (&[u8], &[u8]) = (&[], &[]);
    for field in Fields(message) {
        match field? {
            (1, Wire::Bytes(bytes)) => pair.0 = bytes,
            (2, Wire::Bytes(bytes)) => pair.1 = bytes,
            _ => return Err(Fault::Unknown),
        }
    }
    Ok(pair)
}
