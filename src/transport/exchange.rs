//! One request and its reply, with the retries and the renewed login that it may take.

use std::{io::Read, sync::Arc, time::Instant};

use super::{
    Body, Connection, Deadline, Headers, HttpRequest, Reply, Socket, Transport,
    agent::{self, Agents, Handoff},
    context::RequestContext,
    credentials::Credential,
    failure,
    retry::{Failed, Retries, retry_after},
    warnings,
};
use crate::{Error, Result, codec::protobuf, error::ApiError, sync::Stopper};

const MAX_ERROR_BODY: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Pooled,
    Stream,
    Upgrade,
}

/// An accepted reply, and the connection that it arrived on.
pub(super) struct Answer {
    pub reply: Reply,
    pub socket: Option<Arc<Socket>>,
    pub connection: Option<Connection>,
}

pub(super) struct Exchange<'a> {
    transport: &'a Transport,
    request: &'a HttpRequest,
    mode: Mode,
    context: RequestContext,
}

/// A credential, and the connection pools for its TLS identity.
struct AuthenticatedClient {
    credential: Arc<Credential>,
    agents: Arc<Agents>,
}

impl<'a> Exchange<'a> {
    pub(super) fn new(
        transport: &'a Transport,
        request: &'a HttpRequest,
        mode: Mode,
        stopper: Option<&Stopper>,
    ) -> Self {
        let timeout = request.timeout.or(transport.configuration().request_timeout);
        let deadline = timeout.and_then(|timeout| Deadline::after(timeout, "request_timeout"));
        Self { transport, request, mode, context: RequestContext { deadline, stopper: stopper.cloned() } }
    }

    /// Tries until there is an answer, and returns it.
    pub(super) fn answer(&self) -> Result<Answer> {
        let mut kept = None;
        self.run(&mut |answer| {
            kept = Some(answer);
            Ok(())
        })?;
        kept.ok_or_else(|| Error::connection(format!("{}: there was no reply", self.request)))
    }

    /// Tries until `consume` has taken an answer.
    pub(super) fn run(&self, consume: &mut dyn FnMut(Answer) -> Result<()>) -> Result<()> {
        // An upgrade is a GET, but repeating it could run a command twice.
        let repeatable = matches!(self.request.method, "GET" | "HEAD") && self.mode != Mode::Upgrade;
        let mut retries =
            Retries::new(repeatable, self.request.retries.or(self.transport.configuration.retries));
        let mut may_log_in_again = true;
        self.await_turn()?;
        let mut client = self.current_client()?;
        loop {
            let failed = match self.send(&client).and_then(|answer| Ok(consume(answer)?)) {
                Ok(()) => return Ok(()),
                Err(failed) => failed,
            };
            if failed.error.status() == Some(401) && std::mem::take(&mut may_log_in_again) {
                client = self.renewed_client(&client)?.ok_or(failed.error)?;
                self.await_turn()?;
                continue;
            }
            let has_paused = retries.delay_after(&failed).is_some_and(|delay| self.context.sleep(delay));
            if !has_paused || self.await_turn().is_err() {
                return Err(failed.error);
            }
            client = self.current_client()?;
        }
    }

    fn await_turn(&self) -> Result<()> {
        let Some(limiter) = &self.transport.rate_limiter else { return Ok(()) };
        limiter.wait(&self.context).map_err(|error| failure(self.request, error))
    }

    fn current_client(&self) -> Result<AuthenticatedClient> {
        self.client_for(self.transport.credentials.current(&self.context))
    }

    /// After a 401: a token or a certificate that has changed since, if there is one.
    fn renewed_client(&self, refused: &AuthenticatedClient) -> Result<Option<AuthenticatedClient>> {
        self.transport.pools.expire_files();
        if let Some(next) = self.transport.credentials.replace(&refused.credential, &self.context).transpose()
        {
            return self.client_for(next).map(Some);
        }
        let client = self.client_for(Ok(Arc::clone(&refused.credential)))?;
        Ok((!Arc::ptr_eq(&client.agents, &refused.agents)).then_some(client))
    }

    fn client_for(&self, credential: Result<Arc<Credential>>) -> Result<AuthenticatedClient> {
        let client = credential.and_then(|credential| {
            Ok(AuthenticatedClient {
                agents: self.transport.pools.agents(credential.identity.as_ref())?,
                credential,
            })
        });
        client.map_err(|error| self.explain(error))
    }

    /// Adds the request and, if the settings are at fault, where they came from.
    fn explain(&self, error: Error) -> Error {
        failure(self.request, self.transport.configuration.blame(error).into())
    }

    fn send(&self, client: &AuthenticatedClient) -> Result<Answer, Failed> {
        let Self { transport, request, mode, context } = self;
        let mut head = transport.heads.head(request, *mode == Mode::Pooled)?;
        let authorization = agent::withhold(&mut head, client.credential.authorization.as_ref());
        // Without a length, ureq would send an empty body in chunks.
        let empty = matches!(request.method, "POST" | "PUT" | "PATCH").then_some(&[][..]);
        let agent = if *mode == Mode::Pooled { &client.agents.pooled } else { &client.agents.unpooled };
        let mut handoff = Handoff {
            context: context.clone(),
            silence: transport.configuration.read_timeout,
            authorization,
            wants_connection: *mode == Mode::Upgrade,
            ..Handoff::default()
        };
        let started = Instant::now();
        let response = agent::run(agent, head, request.body.as_deref().or(empty), &mut handoff);
        let (mut parts, body) = match response {
            Ok(response) => response.into_parts(),
            Err(error) => {
                let error = self.explain(error.into());
                log::debug!(target: "kubernetes", "{error}");
                return Err(Failed {
                    error,
                    unsent_after: handoff.socket.is_none().then(|| started.elapsed()),
                });
            }
        };
        let body = Body::new(request.to_string(), &mut parts.headers, body, transport.max_reply_bytes());
        let (status, headers) = (parts.status.as_u16(), Headers(parts.headers));
        log::debug!(target: "kubernetes", "{request}: {status} in {:.1?}", started.elapsed());
        warnings::report(&headers, &transport.configuration);
        let reply = Reply { status, headers, body };
        let accepted = if *mode == Mode::Upgrade { status == 101 } else { parts.status.is_success() };
        if !accepted {
            return Err(self.refusal(reply).into());
        }
        Ok(Answer { reply, socket: handoff.socket, connection: handoff.connection })
    }

    fn refusal(&self, reply: Reply) -> Error {
        let mut body = Vec::new();
        // A failed read is ignored: the status code is still worth reporting.
        reply.body.take(MAX_ERROR_BODY).read_to_end(&mut body).ok();
        let retry_after = retry_after(&reply.headers);
        if protobuf::is_media_type(reply.headers.get("content-type")) {
            return protobuf::refusal(self.request, reply.status, &body, retry_after).into();
        }
        ApiError::new(self.request, reply.status, &body, retry_after).into()
    }
}
