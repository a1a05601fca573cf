//! What goes into a plugin and what comes out, held against its description and the limits.

use super::lookup::{Destination, Route};
use super::{Call, Target};
use crate::model::*;
use crate::plugin::schema::{Checker, Side, Verdict};
use serde_json::Value;
use std::time::Instant;

const ASKS_PER_ROUND: usize = 16;
const STATE_BYTES: usize = 256 << 10;
/// The JSON around a block or a part.
const FRAME: usize = 32;

/// `None` if checking the arguments may be heavy work, which is for [`request_apart`].
pub fn request(call: &Call, route: &Route) -> Result<Option<Request>, Failure> {
    let (operation, arguments) = match (&call.target, &route.to) {
        (Target::Completion { of_prompt, argument, typed, .. }, _) => (
            Operation::Completion { of_prompt: *of_prompt, argument: argument.clone(), typed: typed.clone() },
            json(&call.arguments),
        ),
        (_, Destination::Tool) => {
            let verdict = input_checker(route).here(&call.arguments);
            return verdict.map(|verdict| tool_request(call, route, verdict)).transpose();
        }
        (_, Destination::Prompt) => {
            let mut declared = route.offer.prompt().arguments.iter();
            if let Some(missing) =
                declared.find(|argument| argument.required && call.arguments[&argument.name].is_null())
            {
                return Err(invalid(format!("`{}` is required", missing.name)));
            }
            let given = call.arguments.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
            let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
            (Operation::Prompt, json(&given.map(|(name, value)| (name, as_text(value))).collect::<Value>()))
        }
        (_, Destination::Resource { uri, variables, .. }) => {
            (Operation::Resource { uri: uri.clone() }, json(variables))
        }
    };
    Ok(Some(assemble(call, route, operation, arguments)))
}

pub async fn request_apart(call: &Call, route: &Route, deadline: Instant) -> Result<Request, Failure> {
    tool_request(call, route, input_checker(route).apart(&call.arguments, deadline).await?)
}

fn input_checker(route: &Route) -> Checker<'_> {
    route.offer.served.plugin.checker(route.offer.index, Side::Input).expect("a tool has an input schema")
}

fn tool_request(call: &Call, route: &Route, verdict: Verdict) -> Result<Request, Failure> {
    let arguments = verdict.map_err(invalid)?.unwrap_or_else(|| json(&call.arguments));
    Ok(assemble(call, route, Operation::Tool, arguments))
}

fn assemble(call: &Call, route: &Route, operation: Operation, arguments: String) -> Request {
    Request { operation, name: route.declared().into(), arguments, meta: call.meta.clone(), round: call.round.clone() }
}

pub fn invalid(problems: String) -> Failure {
    FailureKind::invalid_arguments(problems)
}

fn json(value: &impl serde::Serialize) -> String {
    sonic_rs::to_string(value).expect("JSON serializes")
}

pub async fn outcome(mut outcome: Outcome, route: &Route, call: &Call, deadline: Instant) -> Outcome {
    let over = |message: String| Err(FailureKind::OverLimit.because(message).into());
    let bytes = match &mut outcome {
        Ok(Reply::Tool(result)) => {
            conform(result, route, deadline).await?;
            result.content.iter().map(content_bytes).sum::<usize>()
                + result.structured.as_ref().map_or(0, |value| json(value).len())
                + extra_bytes(&result.extra)
        }
        Ok(Reply::Resource(contents)) => label(contents, route, call),
        Ok(Reply::Prompt(prompt)) => {
            prompt.messages.iter().map(|message| content_bytes(&message.content)).sum::<usize>()
                + prompt.description.as_deref().map_or(0, text_bytes)
                + extra_bytes(&prompt.extra)
        }
        Ok(Reply::Completion(values)) => values.iter().map(|value| text_bytes(value)).sum(),
        Err(Stop::NeedsInput { asks, .. }) if asks.len() > ASKS_PER_ROUND => {
            return over(format!("The plugin asked more than {ASKS_PER_ROUND} questions at once."));
        }
        Err(Stop::NeedsInput { state, .. } | Stop::NeedsTask { state })
            if state.len() > STATE_BYTES || call.round.number >= limits::INPUT_ROUNDS =>
        {
            return over(format!(
                "A call may stop {} times, with {} of state.",
                limits::INPUT_ROUNDS,
                bytesize::ByteSize(STATE_BYTES as u64)
            ));
        }
        Err(Stop::NeedsInput { asks, .. }) => json(asks).len(),
        Err(_) => 0,
    };
    if bytes > limits::MESSAGE_BYTES {
        let [size, limit] = [bytes, limits::MESSAGE_BYTES].map(|bytes| bytesize::ByteSize(bytes as u64));
        return over(format!(
            "The plugin's result of {size} is larger than the limit of {limit}. Ask for less at a time."
        ));
    }
    outcome
}

/// Gives a resource's parts the declared type and the URI as it was asked for. Returns their size.
fn label(contents: &mut [ResourceContents], route: &Route, call: &Call) -> usize {
    let mut bytes = 0;
    for part in contents {
        // Each part gets a copy of both, so it stops at the limit.
        if let Destination::Resource { is_template, uri, .. } = &route.to
            && part.uri == *uri
            && bytes <= limits::MESSAGE_BYTES
        {
            part.mime_type = part.mime_type.take().or_else(|| route.offer.resource(*is_template).mime_type.clone());
            if let Target::Resource(as_asked) = &call.target {
                part.uri.clone_from(as_asked);
            }
        }
        bytes += resource_bytes(part);
    }
    bytes
}

/// Clients refuse a result that does not fit the tool's output schema, and some show only text.
async fn conform(result: &mut ToolResult, route: &Route, deadline: Instant) -> Result<(), Failure> {
    if let Some(checker) = route.offer.served.plugin.checker(route.offer.index, Side::Output) {
        let verdict = match &result.structured {
            None => Err("it has no structured content".into()),
            Some(value) => match checker.here(value) {
                Some(verdict) => verdict,
                None => Box::pin(checker.apart(value, deadline)).await?,
            },
        };
        match verdict {
            Ok(_) => {}
            Err(_) if result.is_error => result.structured = None,
            Err(problems) => {
                let message = format!("The plugin's result breaks its own output schema: {problems}.");
                return Err(FailureKind::Crashed.because(message));
            }
        }
    }
    if let Some(value) = result.structured.as_ref().filter(|_| result.content.is_empty()) {
        result.content.push(Content::text(json(value)));
    }
    Ok(())
}

/// About what a block takes on the wire.
fn content_bytes(content: &Content) -> usize {
    FRAME
        + extra_bytes(&content.extra)
        + match &content.body {
            Body::Text(text) => text_bytes(text),
            Body::Image(media) | Body::Audio(media) => media.data.len() * 4 / 3 + text_bytes(&media.mime_type),
            Body::Embedded(contents) => resource_bytes(contents),
            Body::Link(resource) => json(resource).len(),
        }
}

fn resource_bytes(contents: &ResourceContents) -> usize {
    FRAME
        + text_bytes(&contents.uri)
        + contents.mime_type.as_deref().map_or(0, text_bytes)
        + extra_bytes(&contents.extra)
        + match &contents.data {
            ResourceData::Text(text) => text_bytes(text),
            ResourceData::Blob(bytes) => bytes.len() * 4 / 3,
        }
}

/// With JSON's escapes, which make a control character six bytes.
fn text_bytes(text: &str) -> usize {
    let escaped = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..b' ' => 6,
        _ => 1,
    };
    text.bytes().map(escaped).sum()
}

fn extra_bytes(extra: &Extra) -> usize {
    extra.as_ref().map_or(0, |extra| json(extra).len())
}
