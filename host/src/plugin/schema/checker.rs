//! Checking values against a plugin's schema, which may be built to take for ever. Light work is
//! done on the spot. The rest goes to a child process, since a thread could not be stopped.

use super::validate::{Side, Validator};
use super::weight::{is_light, is_light_to_explain};
use crate::model::{Failure, FailureKind, Schema, limits, text};
use crate::platform;
use crate::sandbox::compiler;
use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use std::borrow::Cow;
use std::process::Stdio;
use std::sync::OnceLock;
use std::time::Instant;
use tokio::{process::Command, sync::Semaphore};

/// The hidden subcommand that the child runs.
pub const SUBCOMMAND: &str = "schema-worker";

/// What is wrong with a value. If it fits only once it is mended, that as JSON.
pub type Verdict = Result<Option<String>, String>;

pub struct Checker<'a> {
    pub schema: &'a Schema,
    pub side: Side,
    pub built: &'a OnceLock<Option<Box<Validator>>>,
    /// The plugin's share of child processes.
    pub children: &'a Semaphore,
}

impl Checker<'_> {
    /// `None` unless the work is sure to be light.
    pub fn here(&self, value: &Value) -> Option<Verdict> {
        let Schema { declared, weights, .. } = self.schema;
        if !is_light(weights, value) {
            return None;
        }
        let validator = self.built.get_or_init(|| Validator::new(&declared.parse().ok()?).ok().map(Box::new));
        validator.as_ref()?.check(self.side, value, |value| is_light_to_explain(weights, value)).map(verdict)
    }

    pub async fn apart(&self, value: &Value, deadline: Instant) -> Result<Verdict, Failure> {
        let doing = match self.side {
            Side::Input => "Checking the arguments against the tool's schema",
            Side::Output => "Checking the result against the tool's schema",
        };
        match tokio::time::timeout_at(deadline.into(), self.in_child(value)).await {
            Ok(checked) => {
                checked.map_err(|error| FailureKind::OverLimit.because(format!("{doing} failed: {error:#}.")))
            }
            Err(_) => Err(FailureKind::TimedOut.because(format!(
                "{doing} timed out. Try a smaller value, or ask the plugin's author for a simpler schema."
            ))),
        }
    }

    async fn in_child(&self, value: &Value) -> Result<Verdict> {
        let _turn = self.children.acquire().await?;
        let mut request = serde_json::to_vec(&(self.side, &self.schema.declared))?;
        serde_json::to_writer(&mut request, value)?;
        let mut command = Command::new(platform::running_program()?);
        command.arg(SUBCOMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.env_remove("RUST_BACKTRACE").kill_on_drop(true).spawn()?;
        let _input = compiler::send(&mut child, &request).await;
        let output = child.wait_with_output().await?;
        let reason = String::from_utf8_lossy(&output.stderr);
        let limit = bytesize::ByteSize(limits::CHECK_MEMORY);
        ensure!(!reason.contains("memory allocation"), "it took more memory than the limit of {limit}");
        ensure!(output.status.success(), "{} {}", output.status, text::clip(reason.trim(), 500));
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

/// The child's work.
pub fn check_received() -> Result<()> {
    let request = compiler::receive(limits::CHECK_MEMORY)?;
    let mut documents = serde_json::Deserializer::from_slice(&request);
    let (side, schema) = <(Side, String)>::deserialize(&mut documents)?;
    let value = Value::deserialize(&mut documents)?;
    let checked = Validator::new(&schema.parse()?)?.check(side, &value, |_| true).map(verdict);
    Ok(serde_json::to_writer(std::io::BufWriter::new(std::io::stdout()), &checked)?)
}

fn verdict(checked: Result<Cow<Value>, String>) -> Verdict {
    checked.map(|value| matches!(value, Cow::Owned(_)).then(|| value.to_string()))
}
