//! One call: its tries, and what happens between them.

use std::{io::Read, sync::Arc, time::Instant};

use super::{
    Body, Connection, Deadline, Headers, HttpRequest, Reply, Socket, Transport,
    agent::{self, Agents, Handoff},
    credentials::Credential,
    failure,
    patience::Patience,
    retry::{Failed, Retries, retry_after},
    warnings,
};
use crate::{Error, Result, error::ApiError, sync::Stopper};

const MAX_ERROR_BODY: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Pooled,
    Stream,
    Upgrade,
}

/// A reply that is not a refusal, and what it came over.
pub(super) struct Answer {
    pub reply: Reply,
    pub socket: Option<Arc<Socket>>,
    pub connection: Option<Connection>,
}

pub(super) struct Call<'a> {
    transport: &'a Transport,
    request: &'a HttpRequest,
    mode: Mode,
    patience: Patience,
}

/// What one try is made with.
struct Means {
    credential: Arc<Credential>,
    agents: Arc<Agents>,
}

impl<'a> Call<'a> {
    pub(super) fn new(
        transport: &'a Transport,
        request: &'a HttpRequest,
        mode: Mode,
        stopper: Option<&Stopper>,
    ) -> Self {
        let deadline = request.timeout.and_then(|timeout| Deadline::after(timeout, "request_timeout"));
        Self { transport, request, mode, patience: Patience { deadline, stopper: stopper.cloned() } }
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
        // An upgrade is a GET, but it starts a command.
        let repeatable = matches!(self.request.method, "GET" | "HEAD") && self.mode != Mode::Upgrade;
        let mut retries =
            Retries::new(repeatable, self.request.retries.or(self.transport.configuration.retries));
        let mut may_log_in_again = true;
        let mut means = self.current_means()?;
        loop {
            let failed = match self.send(&means).and_then(|answer| Ok(consume(answer)?)) {
                Ok(()) => return Ok(()),
                Err(failed) => failed,
            };
            if failed.error.status() == Some(401) && std::mem::take(&mut may_log_in_again) {
                means = self.other_means(&means)?.ok_or(failed.error)?;
                continue;
            }
            if !retries.delay_after(&failed).is_some_and(|delay| self.patience.sleep(delay)) {
                return Err(failed.error);
            }
            means = self.current_means()?;
        }
    }

    fn current_means(&self) -> Result<Means> {
        self.means(self.transport.credentials.current(&self.patience))
    }

    /// After a 401: a token or a certificate that has changed since, if there is one.
    fn other_means(&self, refused: &Means) -> Result<Option<Means>> {
        self.transport.pools.expire_files();
        if let Some(next) =
            self.transport.credentials.replace(&refused.credential, &self.patience).transpose()
        {
            return self.means(next).map(Some);
        }
        let means = self.means(Ok(Arc::clone(&refused.credential)))?;
        Ok((!Arc::ptr_eq(&means.agents, &refused.agents)).then_some(means))
    }

    fn means(&self, credential: Result<Arc<Credential>>) -> Result<Means> {
        let means = credential.and_then(|credential| {
            Ok(Means { agents: self.transport.pools.agents(credential.identity.as_ref())?, credential })
        });
        means.map_err(|error| self.explain(error))
    }

    /// Adds the request and, if the settings are at fault, where they came from.
    fn explain(&self, error: Error) -> Error {
        failure(self.request, self.transport.configuration.blame(error).into())
    }

    fn send(&self, means: &Means) -> Result<Answer, Failed> {
        let Self { transport, request, mode, patience } = self;
        let mut head = transport.heads.head(request, *mode == Mode::Pooled)?;
        let authorization = agent::withhold(&mut head, means.credential.authorization.as_ref());
        // Without a length, ureq would send an empty body in chunks.
        let empty = matches!(request.method, "POST" | "PUT" | "PATCH").then_some(&[][..]);
        let agent = if *mode == Mode::Pooled { &means.agents.pooled } else { &means.agents.unpooled };
        let mut handoff = Handoff {
            patience: patience.clone(),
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
        // The status is the news, even if its body is cut.
        reply.body.take(MAX_ERROR_BODY).read_to_end(&mut body).ok();
        ApiError::new(self.request, reply.status, &body, retry_after(&reply.headers)).into()
    }
}
