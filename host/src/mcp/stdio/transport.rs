//! An rmcp transport that answers bad lines, takes batches, and sees calls through at the end of input.

use super::decode::{self, Refusal, replied_to};
use super::lines::Lines;
use crate::mcp::session::Heard;
use crate::model::limits;
use crate::platform::{Input, Output};
use rmcp::model::*;
use rmcp::{RoleServer, transport::Transport};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet, VecDeque};
use std::io;
use std::sync::{Arc, Mutex};
use tokio::io::AsyncWriteExt;
use tokio::sync::{Notify, watch};

/// Reading pauses, and no call starts, while the client has left this much unread.
const BACKLOG_BYTES: usize = 2 * limits::MESSAGE_BYTES;
const KEPT_BUFFER_BYTES: usize = 256 << 10;

pub struct Stdio {
    lines: Lines<Input>,
    outbox: Arc<Outbox>,
    inbox: VecDeque<ClientJsonRpcMessage>,
    /// The client's requests that await a reply, each with its batch if it came in one.
    unanswered: HashMap<RequestId, Option<u64>>,
    /// Our requests that await the client's reply.
    asked: HashSet<RequestId>,
    batches: HashMap<u64, Batch>,
    batch_count: u64,
    takes_batches: bool,
}

#[derive(Default)]
struct Batch {
    missing: usize,
    replies: Vec<Value>,
}

/// Lines on their way out. Whatever gathers here during one write goes out in the next.
#[derive(Default)]
struct Outbox {
    state: Mutex<(Vec<u8>, bool)>,
    filled: Notify,
    is_full: watch::Sender<bool>,
}

impl Stdio {
    /// The future writes the output, and ends when the transport is dropped.
    pub fn new(input: Input, mut output: Output) -> (Self, impl Future<Output = io::Result<()>> + Send) {
        let outbox = Arc::new(Outbox::default());
        let transport = Self {
            lines: Lines::new(input, limits::MESSAGE_BYTES),
            outbox: outbox.clone(),
            inbox: VecDeque::new(),
            unanswered: HashMap::new(),
            asked: HashSet::new(),
            batches: HashMap::new(),
            batch_count: 0,
            takes_batches: false,
        };
        let writer = async move {
            let mut bytes = Vec::new();
            loop {
                outbox.filled.notified().await;
                let is_closed = {
                    let (queued, is_closed) = &mut *outbox.state.lock().unwrap();
                    std::mem::swap(&mut bytes, queued);
                    *is_closed
                };
                outbox.is_full.send_if_modified(std::mem::take);
                output.write_all(&bytes).await?;
                output.flush().await?;
                if is_closed {
                    return Ok(());
                }
                bytes.clear();
                bytes.shrink_to(KEPT_BUFFER_BYTES);
            }
        };
        (transport, writer)
    }

    fn write(&self, message: &impl Serialize) {
        let (queued, _) = &mut *self.outbox.state.lock().unwrap();
        sonic_rs::to_writer(&mut *queued, message).expect("a message serializes");
        queued.push(b'\n');
        if queued.len() > BACKLOG_BYTES {
            self.outbox.is_full.send_replace(true);
        }
        self.outbox.filled.notify_one();
    }

    fn take_line(&mut self, json: Result<Value, Refusal>) {
        let taken = json.and_then(|json| match json {
            Value::Array(items) => decode::check_batch(&items, self.takes_batches).map(|()| self.take_batch(items)),
            json => self.take_message(json, None),
        });
        if let Err(refusal) = taken {
            self.write(&refusal.reply());
        }
    }

    fn take_batch(&mut self, items: Vec<Value>) {
        self.batch_count += 1;
        let number = self.batch_count;
        // The one that is missing is the reading of the batch itself.
        self.batches.insert(number, Batch { missing: 1, replies: Vec::new() });
        let refusals: Vec<_> = items
            .into_iter()
            .filter_map(|item| self.take_message(item, Some(number)).err())
            .map(Refusal::reply)
            .collect();
        self.add_to_batch(number, refusals);
    }

    fn add_to_batch(&mut self, number: u64, replies: impl IntoIterator<Item = Value>) {
        let Some(batch) = self.batches.get_mut(&number) else { return };
        batch.replies.extend(replies);
        batch.missing -= 1;
        if batch.missing == 0
            && let Some(batch) = self.batches.remove(&number).filter(|batch| !batch.replies.is_empty())
        {
            self.write(&batch.replies);
        }
    }

    fn take_message(&mut self, json: Value, batch: Option<u64>) -> Result<(), Refusal> {
        let Some(mut message) = decode::message(json)? else { return Ok(()) };
        message.insert_extension(Heard { at: self.lines.read_at, is_behind: self.outbox.is_full.subscribe() });
        match &message {
            JsonRpcMessage::Request(request) if self.unanswered.contains_key(&request.id) => {
                return Err(Refusal::id_in_use(&request.id));
            }
            // It never ends by itself, so the end of input must not wait for it.
            JsonRpcMessage::Request(JsonRpcRequest {
                request: ClientRequest::SubscriptionsListenRequest(_), ..
            }) => {}
            JsonRpcMessage::Request(request) => {
                self.unanswered.insert(request.id.clone(), batch);
                batch.and_then(|number| self.batches.get_mut(&number)).into_iter().for_each(|batch| batch.missing += 1);
            }
            JsonRpcMessage::Notification(JsonRpcNotification {
                notification: ClientNotification::CancelledNotification(cancelled),
                ..
            }) => {
                if let Some(Some(number)) =
                    cancelled.params.request_id.as_ref().and_then(|id| self.unanswered.remove(id))
                {
                    self.add_to_batch(number, None);
                }
            }
            JsonRpcMessage::Notification(_) => {}
            _ if !replied_to(&message).is_some_and(|id| self.asked.remove(id)) => return Ok(()),
            _ => {}
        }
        self.inbox.push_back(message);
        Ok(())
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match &message {
            JsonRpcMessage::Request(request) => _ = self.asked.insert(request.id.clone()),
            JsonRpcMessage::Response(JsonRpcResponse { result: ServerResult::InitializeResult(handshake), .. }) => {
                self.takes_batches = handshake.protocol_version == ProtocolVersion::V_2025_03_26;
            }
            _ => {}
        }
        match replied_to(&message).and_then(|id| self.unanswered.remove(id)) {
            Some(Some(number)) => self.add_to_batch(number, [json!(message)]),
            _ => self.write(&message),
        }
        std::future::ready(Ok(()))
    }

    /// rmcp drops this future and asks again after each `send`, so it looks at the state afresh.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(message) = self.inbox.pop_front() {
                return Some(message);
            }
            if *self.outbox.is_full.borrow() {
                _ = self.outbox.is_full.subscribe().wait_for(|is_full| !is_full).await;
                self.lines.read_at = std::time::Instant::now();
            }
            match self.lines.next().await {
                Some(line) => decode::json(line).into_iter().for_each(|json| self.take_line(json)),
                None if self.unanswered.is_empty() => return None,
                None if self.asked.is_empty() => {
                    // A client that has vanished waits for no reply.
                    Box::pin(crate::platform::output_closed()).await;
                    return None;
                }
                None => {
                    let gone =
                        |id| JsonRpcMessage::error(ErrorData::internal_error("its input has ended", None), Some(id));
                    self.inbox.extend(self.asked.drain().map(gone));
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.outbox.state.lock().unwrap().1 = true;
        self.outbox.filled.notify_one();
    }
}
