//! An open connection, as a read half and a write half.

use std::{
    io::{Read, Write},
    sync::Arc,
};

use super::Socket;

pub(crate) type ReadHalf = Box<dyn Read + Send + Sync>;
pub(crate) type WriteHalf = Box<dyn Write + Send + Sync>;

/// The halves can be used from two threads at once. A write is sent at once, without a flush.
pub(crate) struct Connection<R = ReadHalf> {
    pub reader: R,
    pub writer: WriteHalf,
    pub socket: Arc<Socket>,
}
