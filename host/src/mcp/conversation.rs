//! Carrying a call through its rounds. A plugin asks in one way; a client of 2026-07-28 gets
//! `input_required` and calls again, and an older one gets real requests.

use super::asks::{input_requests, request_params};
use super::client::{Abilities, TASKS, missing_capability};
use super::{Server, errors, revision::Revision, tasks};
use crate::dispatch::{Call, Origin, Target};
use crate::model::{Ask, FailureKind, Reply, Stop};
use futures_util::future::try_join_all;
use rmcp::model::*;
use rmcp::service::{Peer, PeerRequestOptions, RoleServer};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Instant;

pub enum Ending {
    Complete(Reply),
    InputRequired(InputRequiredResult),
    Task(CreateTaskResult),
}

pub struct Conversation<'a> {
    pub server: &'a Arc<Server>,
    pub origin: Origin,
    pub abilities: Abilities,
    pub peer: &'a Peer<RoleServer>,
}

impl Conversation<'_> {
    pub async fn run(&self, mut call: Call) -> Result<Ending, ErrorData> {
        let is_stateless = self.abilities.revision >= Revision::V2026_07_28;
        let failure = loop {
            let started = Instant::now();
            let outcome = Box::pin(self.server.dispatcher.dispatch(&call, &self.origin)).await;
            call.heard = None;
            let lacking = match outcome {
                Ok(reply) => return Ok(Ending::Complete(reply)),
                Err(Stop::Failed(failure)) => break failure,
                Err(Stop::NeedsTask { .. }) if !matches!(call.target, Target::Tool(_)) => {
                    break FailureKind::Internal.because("Only a tool can run as a task.");
                }
                Err(Stop::NeedsTask { state }) if self.abilities.supports(TASKS) => {
                    call.round.advance(state, Default::default());
                    return Box::pin(tasks::create(self.server, self.origin.caller.clone(), self.abilities, call))
                        .await
                        .map(Ending::Task);
                }
                Err(Stop::NeedsTask { .. }) => TASKS.to_owned(),
                Err(Stop::NeedsInput { asks, state }) => {
                    let requests = input_requests(&asks)?;
                    call.round.advance(state, started.elapsed());
                    match asks.iter().find_map(|ask| self.abilities.lacks(ask)) {
                        Some(feature) => feature.to_owned(),
                        None if is_stateless => {
                            let state = self.server.seal.seal(&call, &self.origin.caller, &asks)?;
                            return Ok(Ending::InputRequired(InputRequiredResult::new(
                                (!asks.is_empty()).then_some(requests),
                                Some(state),
                            )));
                        }
                        None => match Box::pin(try_join_all(asks.into_iter().map(|ask| self.ask(ask)))).await {
                            Ok(answers) => {
                                call.round.answers.extend(answers);
                                continue;
                            }
                            Err(error) => {
                                break FailureKind::Failed
                                    .because(format!("The client did not answer the plugin's question: {error}"));
                            }
                        },
                    }
                }
            };
            if is_stateless {
                return Err(missing_capability(&lacking));
            }
            break FailureKind::Failed.because(format!("This needs `{lacking}`, which the client does not support."));
        };
        errors::reply(failure, &call.target).map(Ending::Complete)
    }

    async fn ask(&self, Ask { key, method, params }: Ask) -> Result<(String, Value), rmcp::ServiceError> {
        let params = request_params(params, self.abilities.revision);
        let request = ServerRequest::CustomRequest(CustomRequest::new(method, Some(params)));
        let handle = self.peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await?;
        let mut open = OpenQuestion(Some((self.peer.clone(), handle.id.clone())));
        let answer = handle.await_response().await;
        open.0 = None;
        Ok((key, json!(answer?)))
    }
}

/// Withdraws a question when its call is cancelled, so that the user's dialog closes.
struct OpenQuestion(Option<(Peer<RoleServer>, RequestId)>);

impl Drop for OpenQuestion {
    fn drop(&mut self) {
        if let Some((peer, id)) = self.0.take() {
            tokio::spawn(async move { peer.notify_cancelled(CancelledNotificationParam::new(Some(id), None)).await });
        }
    }
}
