//! Properties of cutting the input into lines, and of reading a line.

use super::decode;
use super::lines::{Line, Lines};
use crate::model::choices::Choices;
use futures_util::FutureExt;
use rmcp::model::{ClientRequest, JsonRpcMessage};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

/// The lines do not depend on how the input is cut, nor on how often a read is given up.
pub fn framing(bytes: &[u8]) -> Option<()> {
    let choices = &mut Choices::new(bytes);
    let limit = choices.pick(&[1, 4, 255, 256, 500]);
    let run = |choices: &mut Choices| {
        let count = choices.pick(&[1, 1, 1, 2, limit - 1, limit, limit + 1]);
        let piece = choices.piece(&["a", "b", " ", "\r", "\n", "\r\n"]);
        piece.repeat(if piece.contains('\n') { 1 } else { count })
    };
    let input = choices.up_to(24, run).concat().into_bytes();

    let lines = lines_in(&input, limit, choices);
    let expected: Vec<_> = input.split_inclusive(|byte| *byte == b'\n').collect();
    assert_eq!(lines.len(), expected.len());
    for (line, expected) in lines.iter().zip(expected) {
        let content = expected.strip_suffix(b"\n").unwrap_or(expected);
        let fits = content.strip_suffix(b"\r").unwrap_or(content).len() <= limit;
        let is_right = match line {
            Line::Whole(whole) => fits && whole == expected,
            Line::TooLong { head, tail } => !fits && expected.starts_with(head) && expected.ends_with(tail),
        };
        assert!(is_right, "{line:?} for {} with a limit of {limit}", expected.escape_ascii());
    }
    Some(())
}

fn lines_in(mut input: &[u8], limit: usize, choices: &mut Choices) -> Vec<Line> {
    let (mut sender, receiver) = tokio::io::duplex(input.len() + 1);
    let (mut reader, mut lines) = (Lines::new(receiver, limit), Vec::new());
    while !input.is_empty() {
        let length = choices.pick(&[usize::MAX, 1, 2, 7, 256, 257, 600]).min(input.len());
        sender.write_all(input.split_off(..length).unwrap()).now_or_never().unwrap().unwrap();
        lines.extend(std::iter::from_fn(|| reader.next().now_or_never()?));
    }
    drop(sender);
    lines.extend(std::iter::from_fn(|| reader.next().now_or_never().expect("the input has ended")));
    lines
}

const WORDS: [&str; 8] = ["id", "name", "arguments", "_meta", "a\"id", "{", "}", "{\"id\":7}"];

/// A request is passed on or refused under its own id, with its arguments as sent. A notification is never answered.
pub fn decoding(bytes: &[u8]) -> Option<()> {
    let choices = &mut Choices::new(bytes);
    let mut text = message(choices).to_string();
    if choices.one_in(4) {
        choices.damage(&mut text, &["", "\"", "\\", "{", "}", "[", ",", "\\ud800", "1e999"]);
    }
    let line = [choices.pick(&["", " ", "\u{feff}"]), &text, choices.pick(&["", "\n", "\r\n"])].concat();
    let limit = choices.pick(&[usize::MAX / 2, usize::MAX / 2, 256]);
    let line = lines_in(line.as_bytes(), limit, choices).pop().filter(|_| !text.contains('\n'))?;
    let is_whole = matches!(line, Line::Whole(_));
    let decoded = decode::json(line)?.and_then(decode::message);

    let sent: Value = text.parse().ok()?;
    let has_method = sent["jsonrpc"] == "2.0" && sent["method"].is_string();
    match decoded {
        Err(refusal) if !is_whole => assert!(refusal.id.is_null() || refusal.id == sent["id"], "{text}"),
        Err(refusal) => {
            let has_id = sent["id"].is_string() || sent["id"].is_i64();
            assert_eq!(refusal.id, if has_id { sent["id"].clone() } else { Value::Null }, "{text}");
            assert!(!has_method || sent.get("id").is_some(), "{text}");
        }
        Ok(Some(JsonRpcMessage::Request(request))) => {
            assert!(has_method && json!(request.id) == sent["id"], "{text}");
            if let (ClientRequest::CallToolRequest(call), Some(arguments)) =
                (request.request, sent["params"]["arguments"].as_object())
            {
                assert_eq!(call.params.arguments.as_ref(), Some(arguments), "{text}");
            }
        }
        Ok(_) => assert!(!has_method || sent.get("id").is_none(), "{text}"),
    }
    Some(())
}

fn message(choices: &mut Choices) -> Value {
    let methods = ["tools/call", "initialize", "ping", "prompts/get", "resources/read", "notifications/cancelled", "x"];
    let mut params = choices.object(1, &WORDS);
    (params["name"], params["arguments"]) = ("echo".into(), choices.json(3, &WORDS));
    let mut fields = vec![
        ("jsonrpc", json!("2.0")),
        ("id", choices.pick(&[json!(123_456_789), json!("a}"), json!(-1)])),
        ("method", choices.pick(&methods).into()),
        ("params", params),
        // It can bring the id to the edge of what is kept of an overlong line.
        ("padding", " ".repeat(choices.below(256)).into()),
    ];
    for _ in 0..choices.below(3) {
        let (at, value) = (choices.below(fields.len()), choices.json(2, &WORDS));
        match choices.below(3) {
            0 => fields[at].1 = value,
            1 => _ = fields.remove(at),
            _ => fields.push((choices.pick(&["result", "error", "a\"id"]), value)),
        }
    }
    (0..fields.len()).map(|_| fields.remove(choices.below(fields.len()))).collect()
}
