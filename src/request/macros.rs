//! What all builders, and all API classes, have in common.

/// `Clone`, `Debug` and the options of every builder, for a struct with a field `call`.
/// Any other fields are listed after the type.
macro_rules! builder {
    ($name:ident $(<$ty:ident>)? $(, $field:ident)*) => {
        // Not derived: that would ask the same of the reply's type.
        impl$(<$ty>)? Clone for $name$(<$ty>)? {
            fn clone(&self) -> Self {
                Self { call: self.call.clone(), $($field: self.$field.clone()),* }
            }
        }

        // Headers, query and body may hold secrets.
        impl$(<$ty>)? std::fmt::Debug for $name$(<$ty>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.call)
            }
        }

        impl$(<$ty>)? $name$(<$ty>)? {
            /// Bounds the whole call, retries included. On a stream, it bounds only the wait for the headers.
            #[doc(alias = "_request_timeout")]
            pub fn request_timeout(mut self, timeout: std::time::Duration) -> Self {
                self.call.timeout = Some(timeout);
                self
            }

            /// Sets a request header, in place of the default of that name.
            #[doc(alias("_headers", "_content_type"))]
            pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
                self.call.set_header(name.into(), value.into());
                self
            }
        }
    };
}

/// A builder that holds nothing but its call and the type of its reply.
macro_rules! plain_builder {
    ($(#[$attribute:meta])* $name:ident<$ty:ident>) => {
        $(#[$attribute])*
        pub struct $name<$ty> {
            pub(crate) call: crate::request::Call,
            reply: std::marker::PhantomData<fn() -> $ty>,
        }

        crate::request::macros::builder!($name<$ty>, reply);

        impl<$ty> $name<$ty> {
            pub(crate) fn new(call: crate::request::Call) -> Self
            where
                $ty: crate::request::Described,
            {
                Self::of(call.expecting(<$ty as crate::request::Described>::expected()))
            }

            /// For a call that already says what it expects, or that takes any reply.
            pub(crate) fn of(call: crate::request::Call) -> Self {
                Self { call, reply: std::marker::PhantomData }
            }
        }
    };
}

/// The four ways to send, inside the `impl` of a builder that has `fn finish(self) -> Call`.
macro_rules! calls {
    ($(#[$doc:meta])* $output:ty, $decode:expr) => {
        calls! { $(#[$doc])* $output; |call| call.send($decode) }
    };
    ($(#[$doc:meta])* $output:ty; |$call:ident| $send:expr) => {
        $(#[$doc])*
        pub fn call(self) -> crate::Result<$output> {
            Ok(self.call_with_http_info()?.data)
        }

        /// Like [`call`](Self::call), but decodes the reply as `U`: a `Value`, or a type of your own.
        pub fn call_as<U: serde::de::DeserializeOwned>(self) -> crate::Result<U> {
            Ok(self.finish().send(crate::request::json::whole)?.data)
        }

        /// Like [`call`](Self::call), with the reply's status code and headers.
        pub fn call_with_http_info(self) -> crate::Result<crate::request::Response<$output>> {
            let $call = self.finish();
            $send
        }

        /// Sends the request and returns the reply's body unread. A refusal is still an error.
        #[doc(alias = "_preload_content")]
        pub fn call_raw(self) -> crate::Result<crate::request::RawBody> {
            self.finish().open()
        }
    };
}

/// The struct of an API class.
macro_rules! api_class {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Debug)]
        pub struct $name {
            client: ApiClient,
        }

        impl $name {
            /// Shares `client`'s configuration and connections.
            #[inline]
            pub fn new(client: &ApiClient) -> Self {
                Self { client: client.clone() }
            }

            /// The client that sends this class's requests.
            #[inline]
            pub fn api_client(&self) -> &ApiClient {
                &self.client
            }
        }
    };
}

pub(crate) use api_class;
pub(super) use {builder, calls, plain_builder};
