//! From a line, or an HTTP body, to JSON-RPC messages, or to the error that answers it.

use super::lines::Line;
use crate::model::limits;
use rmcp::model::*;
use serde::Deserialize;
use serde_json::{Value, json};
use std::mem::take;

const BATCH_REQUESTS: usize = 1024;

/// An error for a line that rmcp never sees.
pub struct Refusal {
    /// `null` if the line's id cannot be found.
    pub id: Value,
    pub error: Box<ErrorData>,
}

impl Refusal {
    pub fn invalid(id: Value, message: &str) -> Self {
        Self { id, error: ErrorData::invalid_request(message.to_owned(), None).into() }
    }

    pub fn id_in_use(id: &RequestId) -> Self {
        Self::invalid(json!(id), "Another request with this id is still running.")
    }

    pub fn reply(self) -> Value {
        json!({ "jsonrpc": "2.0", "id": self.id, "error": self.error })
    }
}

/// `None` for a blank line.
pub fn json(line: Line) -> Option<Result<Value, Refusal>> {
    let line = match line {
        Line::Whole(line) => line,
        Line::TooLong { head, tail } => {
            let message = format!(
                "The message is larger than the limit of {}.",
                bytesize::ByteSize(limits::MESSAGE_BYTES as u64)
            );
            return Some(Err(Refusal::invalid(id_at_either_end(&head, &tail), &message)));
        }
    };
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
    let refuse = |cause: String| Refusal {
        id: id_at_either_end(line, line),
        error: ErrorData::parse_error(format!("Parse error: {cause}."), None).into(),
    };
    (!line.is_empty()).then(|| match simdutf8::compat::from_utf8(line) {
        Ok(text) => text.parse().map_err(|error| refuse(format!("the message is not usable JSON ({error})"))),
        Err(error) => Err(refuse(format!("the message is not UTF-8 ({error})"))),
    })
}

/// Clients write the id before the params, or last of all. With it, they need not wait for a timeout.
fn id_at_either_end(head: &[u8], tail: &[u8]) -> Value {
    use memchr::memmem::{find, rfind};
    const KEY: &[u8] = br#""id":"#;
    // Gives what follows the id too. With nothing there, the id may have been cut.
    fn read(bytes: &[u8], at: usize) -> Option<(Value, &[u8])> {
        let value = &bytes[at + KEY.len()..];
        let mut values = serde_json::Deserializer::from_slice(value).into_iter::<RequestId>();
        let (id, rest) = (values.next()?.ok()?, &value[values.byte_offset()..]);
        (matches!(bytes[..at].trim_ascii_end(), [.., b'{' | b',']) && !rest.is_empty()).then(|| (json!(id), rest))
    }
    let first = find(head, KEY).filter(|&at| head[..at].iter().filter(|&&byte| byte == b'{').count() == 1);
    let first = first.and_then(|at| read(head, at));
    let last = || read(tail, rfind(tail, KEY)?).filter(|(_, rest)| rest.trim_ascii() == b"}");
    first.or_else(last).map(|(id, _)| id).unwrap_or_default()
}

pub fn check_batch(items: &[Value], takes_batches: bool) -> Result<(), Refusal> {
    let message = match items.len() {
        _ if !takes_batches => "Only protocol revision 2025-03-26 has batches. Send one message at a time.".into(),
        1..=BATCH_REQUESTS => return Ok(()),
        _ => format!("A batch holds 1 to {BATCH_REQUESTS} messages."),
    };
    Err(Refusal::invalid(Value::Null, &message))
}

pub fn replied_to<Request, Response, Notification>(
    message: &JsonRpcMessage<Request, Response, Notification>,
) -> Option<&RequestId> {
    match message {
        JsonRpcMessage::Response(response) => Some(&response.id),
        JsonRpcMessage::Error(error) => error.id.as_ref(),
        _ => None,
    }
}

/// `Ok(None)` for a notification or response that cannot be read, to which nothing may be answered.
pub fn message(mut json: Value) -> Result<Option<ClientJsonRpcMessage>, Refusal> {
    const SHAPE: &str =
        r#"Invalid request: send an object with "jsonrpc": "2.0", a "method", and a string or integer "id"."#;
    let id = json.get("id").map(RequestId::deserialize);
    let is_response = json.get("method").is_none() && (json.get("result").is_some() || json.get("error").is_some());
    match (id, json["method"].is_string() && json["jsonrpc"] == "2.0") {
        (Some(Ok(id)), true) => {
            forgive(&mut json);
            let refusal = Refusal {
                id: json!(id),
                error: ErrorData::invalid_params("The params must be an object.", None).into(),
            };
            Ok(Some(JsonRpcMessage::request(request(json).ok_or(refusal)?, id)))
        }
        (None, true) => Ok(serde_json::from_value(json).ok()),
        _ if is_response => Ok(serde_json::from_value(json).ok()),
        (id, _) => Err(Refusal::invalid(json!(id.and_then(Result::ok)), SHAPE)),
    }
}

/// Fills in what hand-typed requests leave out, and drops the nulls that stand for "not given".
fn forgive(request: &mut Value) {
    let is_handshake = request["method"] == "initialize";
    let Some(fields) = request.as_object_mut() else { return };
    fields.retain(|_, value| !value.is_null());
    let Some(Value::Object(params)) = fields.get_mut("params") else { return };
    params.retain(|_, value| !value.is_null());
    if is_handshake {
        params.entry("capabilities").or_insert(json!({}));
        if let Value::Object(client) = params.entry("clientInfo").or_insert(json!({})) {
            ["name", "version"].into_iter().for_each(|key| _ = client.entry(key).or_insert("unknown".into()));
        }
    }
    if let Some(arguments) = params.get_mut("arguments")
        && let Some(parsed) = arguments.as_str().and_then(|text| text.parse().ok())
    {
        *arguments = parsed;
    }
}

fn request(mut json: Value) -> Option<ClientRequest> {
    // rmcp finds a request's type by trying each in turn, and copies the params as it goes.
    if json["method"] == "tools/call"
        && let Some(params) = json.get_mut("params")
    {
        let [arguments, meta] = ["arguments", "_meta"].map(|key| Some(take(params.get_mut(key)?.as_object_mut()?)));
        if let Ok(mut params) = CallToolRequestParams::deserialize(&*params) {
            (params.arguments, params.meta) = (arguments, None);
            let mut call = CallToolRequest::new(params);
            call.extensions.insert(RequestMetaObject(MetaObject(meta.unwrap_or_default())));
            return Some(call.into());
        }
        meta.into_iter().for_each(|meta| params["_meta"] = meta.into());
    }
    serde_json::from_value(json).ok()
}
