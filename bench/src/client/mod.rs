//! MCP clients that share the server's cores, so they do as little as they can while the clock runs: requests are
//! written out before it starts, and replies are read as JSON after it stops.

mod http;
mod stdio;

pub use http::{Era, Http};
pub use stdio::Stdio;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

#[derive(Clone)]
pub struct Call {
    pub tool: String,
    pub arguments: Value,
    /// The result's text must contain it.
    pub expected: String,
}

impl Call {
    pub fn new(tool: &str, arguments: Value, expected: &str) -> Self {
        Self { tool: tool.into(), arguments, expected: expected.into() }
    }

    fn params(&self) -> Value {
        json!({ "name": self.tool, "arguments": self.arguments })
    }

    fn check(&self, reply: &Value) -> Result<()> {
        match reply["result"]["content"][0]["text"].as_str() {
            Some(text) if reply["result"]["isError"] != true && text.contains(&self.expected) => Ok(()),
            _ => bail!("{} answered {:.300}", self.tool, reply.to_string()),
        }
    }
}

fn request(id: usize, method: &str, params: Value) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#)
}

fn handshake() -> String {
    let client = json!({ "name": "bench", "version": "1" });
    request(0, "initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }))
}

fn check_handshake(reply: &Value) -> Result<()> {
    let is_accepted = reply["id"] == 0 && reply["result"]["protocolVersion"].is_string();
    ensure!(is_accepted, "it answered the handshake with {:.300}", reply.to_string());
    Ok(())
}

/// Each call, numbered from `first_id`, must have exactly one reply, and the right one.
fn check_all(calls: &[Call], first_id: usize, replies: impl Iterator<Item = Result<Value>>) -> Result<()> {
    let mut open: Vec<_> = calls.iter().map(Some).collect();
    for reply in replies {
        let reply = reply?;
        let call = reply["id"].as_u64().and_then(|id| open.get_mut((id as usize).checked_sub(first_id)?)?.take());
        call.with_context(|| format!("it answered {:.300}", reply.to_string()))?.check(&reply)?;
    }
    ensure!(open.iter().all(Option::is_none), "a call has no reply");
    Ok(())
}

/// Tries again, at intervals that add at most a fiftieth to the wait, until `attempt` gives something.
fn retry<T>(limit: Duration, mut attempt: impl FnMut() -> Result<Result<T>>) -> Result<T> {
    let started = Instant::now();
    loop {
        match attempt()? {
            Err(_) if started.elapsed() < limit => {
                std::thread::sleep(Duration::from_micros(500).max(started.elapsed() / 50))
            }
            outcome => return outcome,
        }
    }
}
