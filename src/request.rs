//! The builders that API methods return: one for each verb.
//!
//! A builder takes Python's keyword arguments as methods, and sends nothing until `.call()` or one of its
//! siblings. It is `Clone` and `Send` and borrows nothing.
//!
//! | Method | Returns |
//! |---|---|
//! | `call()` | the typed reply |
//! | `call_as::<U>()` | the reply decoded as any serde type, such as `Value` |
//! | `call_with_http_info()` | a [`Response`]: the typed reply, the status code and the headers |
//! | `call_raw()` | a [`RawBody`] to read the bytes from |

mod body;
mod call;
mod delete;
mod exec;
#[rustfmt::skip]
mod generated;
mod items;
pub(crate) mod json;
mod list;
mod log;
mod macros;
mod negotiate;
mod patch;
mod path;
mod port_forward;
mod raw;
mod read;
mod response;
mod text;
mod write;

pub use self::log::Log;
pub use body::Body;
pub(crate) use call::Call;
pub use delete::{Delete, DeleteCollection, Deleted};
pub use exec::{Attach, Exec};
pub use items::Items;
pub use list::List;
pub(crate) use macros::api_class;
pub(crate) use patch::DEFAULT_FIELD_MANAGER;
pub use patch::{Patch, PatchType};
pub use port_forward::PortForward;
pub use raw::Raw;
pub(crate) use read::unless_absent;
pub use read::{Get, Read};
pub use response::{RawBody, Response};
pub use text::{Proxy, Text};
pub use write::{Create, Replace};

pub(crate) use crate::codec::{Described, Expected};
pub use crate::transport::Headers;
