//! HTTP for the rest of the crate: connections, credentials, time limits and retries.

mod address;
mod agent;
mod basic_auth;
mod body;
mod connection;
mod context;
mod credentials;
mod dial;
mod exchange;
mod failure;
mod head;
mod message;
mod pacer;
mod pools;
mod proxy;
mod rate_limit;
mod reply_head;
mod retry;
mod socket;
#[cfg(test)]
mod tests;
mod tls;
mod tunnel;
mod warnings;
mod websocket;

use std::{sync::Arc, time::Duration};

pub use self::message::Headers;
use self::{
    address::Endpoint,
    credentials::Credentials,
    exchange::{Exchange, Mode},
    head::Heads,
    pools::Pools,
    rate_limit::RateLimiter,
};
pub(crate) use self::{
    body::Body,
    connection::{Connection, ReadHalf, WriteHalf},
    context::Deadline,
    failure::failure,
    message::{HttpRequest, Reply, Upgraded},
    socket::{Socket, Timeouts, WINDOWS_POLL},
    websocket::{Channels, Data, Receiver, Sender},
};
use crate::{Error, Result, config::Configuration, sync::Stopper};

/// Every way of sending turns a refusal into `Error::Api`, reports warnings, and retries what is safe.
pub(crate) struct Transport {
    configuration: Arc<Configuration>,
    heads: Heads,
    credentials: Credentials,
    pools: Pools,
    rate_limiter: Option<RateLimiter>,
}

impl Transport {
    pub(crate) fn new(configuration: Configuration) -> Result<Self> {
        let configuration = Arc::new(configuration);
        Self::assemble(Arc::clone(&configuration)).map_err(|error| configuration.blame(error))
    }

    fn assemble(configuration: Arc<Configuration>) -> Result<Self> {
        let server = Endpoint::parse(&configuration.host, "https", "the server address")?;
        if !matches!(server.scheme.as_str(), "http" | "https") {
            return Err(Error::config("the server address must start with https:// or http://"));
        }
        Ok(Self {
            heads: Heads::new(&configuration, &server.base)?,
            credentials: Credentials::new(&configuration, &server)?,
            pools: Pools::new(Arc::clone(&configuration), server)?,
            rate_limiter: configuration
                .qps
                .map(|qps| RateLimiter::new(qps, configuration.burst))
                .transpose()?,
            configuration,
        })
    }

    pub(crate) fn configuration(&self) -> &Configuration {
        &self.configuration
    }

    pub(crate) fn max_reply_bytes(&self) -> u64 {
        self.configuration.max_reply_bytes
    }

    /// `consume` reads the body. If it fails with `Error::Connection` on a GET, the request is sent
    /// again and it is called again.
    pub(crate) fn exchange(
        &self,
        request: &HttpRequest,
        consume: &mut dyn FnMut(Reply) -> Result<()>,
    ) -> Result<()> {
        Exchange::new(self, request, Mode::Pooled, None).run(&mut |answer| consume(answer.reply))
    }

    /// Retries only up to the headers. The request's timeout also bounds the reading of the body.
    pub(crate) fn open(&self, request: &HttpRequest) -> Result<Reply> {
        Ok(Exchange::new(self, request, Mode::Pooled, None).answer()?.reply)
    }

    /// On a connection of its own, which closes with the body. The request's timeout bounds only the
    /// wait for the headers, and `silence` each wait for more of the body. Once `stopper` is stopped,
    /// whatever is blocked returns an error.
    pub(crate) fn open_stream(
        &self,
        request: &HttpRequest,
        stopper: &Stopper,
        silence: Option<Duration>,
    ) -> Result<Reply> {
        let answer = Exchange::new(self, request, Mode::Stream, Some(stopper)).answer()?;
        if let Some(socket) = answer.socket {
            socket.limit(Timeouts { deadline: None, silence });
        }
        Ok(answer.reply)
    }

    /// Sends a request whose headers ask for another protocol. Any reply but 101 is a refusal, and a
    /// request that may have arrived is not sent again. `stopper` stays tied to the connection.
    pub(crate) fn upgrade(&self, request: &HttpRequest, stopper: &Stopper) -> Result<Upgraded> {
        let answer = Exchange::new(self, request, Mode::Upgrade, Some(stopper)).answer()?;
        let connection = (answer.connection)
            .ok_or_else(|| Error::connection(format!("{request}: the server's 101 reply has a body")))?;
        connection.socket.limit(Timeouts::default());
        Ok(Upgraded { headers: answer.reply.headers, connection })
    }
}
