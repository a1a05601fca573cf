//! One HTTP request in a session. Replies are JSON, until something else has to go out before them.

use super::link::{Outgoing, QUEUED_MESSAGES};
use super::{Open, Refused, SESSION_ID, gone};
use crate::mcp::stdio::decode::{self, replied_to};
use crate::model::limits;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use http::{StatusCode, header};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use serde_json::Value;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::mpsc::{Receiver, channel};

/// The session is not idle while one exists.
pub struct Visit {
    pub(super) open: Arc<Open>,
}

impl Visit {
    pub(super) fn new(open: Arc<Open>) -> Self {
        open.activity.lock().unwrap().0 += 1;
        Self { open }
    }

    pub fn takes_batches(&self) -> bool {
        self.open.link.takes_batches()
    }

    pub async fn shake_hands(self, initialize: ClientJsonRpcMessage) -> Result<Response, Refused> {
        let id = self.open.id.clone();
        Ok(([(SESSION_ID, id)], self.post(initialize).await?).into_response())
    }

    pub async fn post(self, message: ClientJsonRpcMessage) -> Result<Response, Refused> {
        let is_request = matches!(message, JsonRpcMessage::Request(_));
        let (sender, mut replies) = channel(QUEUED_MESSAGES);
        self.open.link.deliver(message, &sender)?;
        drop(sender);
        Ok(match replies.recv().await {
            Some(reply) if replied_to(&*reply).is_some() => json(text(&reply)),
            None if !is_request => StatusCode::ACCEPTED.into_response(),
            None if self.open.closed.is_cancelled() => return Err(gone()),
            // A cancelled request gets an empty stream.
            first => self.stream(first.iter().map(text).collect(), replies),
        })
    }

    pub async fn post_batch(self, items: Vec<Value>) -> Response {
        let (sender, mut replies) = channel(QUEUED_MESSAGES);
        let deliver = |item| decode::message(item)?.map_or(Ok(()), |message| self.open.link.deliver(message, &sender));
        let refusals = items.into_iter().map(deliver).filter_map(Result::err);
        let mut gathered: Vec<_> = refusals.map(|refusal| refusal.reply().to_string()).collect();
        drop(sender);
        let mut bytes = 0;
        while let Some(message) = replies.recv().await {
            let line = text(&message);
            bytes += line.len();
            gathered.push(line);
            if replied_to(&*message).is_none() || bytes > limits::MESSAGE_BYTES {
                return self.stream(gathered, replies);
            }
        }
        if gathered.is_empty() {
            StatusCode::ACCEPTED.into_response()
        } else {
            json(format!("[{}]", gathered.join(",")))
        }
    }

    /// The stream of notifications that belong to no call.
    pub fn listen(self) -> Response {
        let messages = self.open.link.listen();
        self.stream(Vec::new(), messages)
    }

    fn stream(self, first: Vec<String>, mut rest: Receiver<Outgoing>) -> Response {
        let rest = stream::poll_fn(move |context| {
            let _held = &self;
            rest.poll_recv(context)
        });
        let messages = stream::iter(first).chain(rest.map(|message| text(&message)));
        let events = messages.map(|message| Ok::<_, Infallible>(Event::default().data(message)));
        // nginx would hold events back without this header.
        ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::new())).into_response()
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let mut activity = self.open.activity.lock().unwrap();
        *activity = (activity.0 - 1, Instant::now());
    }
}

fn text(message: &Outgoing) -> String {
    sonic_rs::to_string(message).expect("a message serializes")
}

fn json(text: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], text).into_response()
}
