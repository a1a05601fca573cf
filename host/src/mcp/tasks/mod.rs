//! The tasks extension. A task's record is in the store, so any host that shares the store can
//! report on it, take its answers and cancel it. One host at a time runs a round of it.

mod record;
mod runner;

use super::{Server, asks::input_requests, client::Abilities, errors::internal};
use crate::catalog::CALL_TOOL;
use crate::dispatch::{Call, Target};
use crate::model::{Caller, PluginId};
use record::{Record, Records, State};
use rmcp::model::*;
use std::sync::Arc;

const POLL_INTERVAL_MS: u64 = 500;

pub async fn create(
    server: &Arc<Server>,
    caller: Caller,
    abilities: Abilities,
    call: Call,
) -> Result<CreateTaskResult, ErrorData> {
    let plugin = plugin_of(server, &caller, &call).ok_or_else(|| internal("The tool was removed during the call."))?;
    let (id, record) = Records::of(server, &caller).create(plugin, abilities).await?;
    runner::spawn(server.clone(), caller, id.clone(), abilities, call);
    Ok(CreateTaskResult::new(summary(id, &record)))
}

fn plugin_of(server: &Server, caller: &Caller, call: &Call) -> Option<PluginId> {
    let Target::Tool(name) = &call.target else { return None };
    let name = if name == CALL_TOOL { call.arguments["name"].as_str()? } else { name };
    Some(server.dispatcher.catalog.snapshot().tools.get(name, caller)?.served.id().clone())
}

pub async fn get(server: &Server, caller: &Caller, id: String) -> Result<GetTaskResult, ErrorData> {
    let record = Records::of(server, caller).update(&id, |_| {}).await?;
    let task = summary(id, &record);
    let payload = match record.state {
        State::Working { .. } => TaskPayload::Working,
        State::InputRequired { call, asks } => {
            let requests = input_requests(&asks)?.into_iter().map(|(key, request)| (unique_key(&call, &key), request));
            TaskPayload::InputRequired { input_requests: requests.collect() }
        }
        State::Completed(result) => TaskPayload::Completed { result },
        State::Failed(error) => TaskPayload::Failed { error },
        State::Cancelled => TaskPayload::Cancelled,
    };
    Ok(GetTaskResult::new(DetailedTask::new(task, payload)))
}

/// The host that takes the last answer runs the next round.
pub async fn answer(
    server: &Arc<Server>,
    caller: Caller,
    id: String,
    answers: InputResponses,
) -> Result<(), ErrorData> {
    let mut resumed = None;
    let take_answers = |record: &mut Record| {
        resumed = None;
        let State::InputRequired { call, asks } = &mut record.state else { return };
        asks.retain(|ask| {
            let answer = answers.get(&unique_key(call, &ask.key));
            answer.map(|answer| call.round.answers.insert(ask.key.clone(), answer.clone())).is_none()
        });
        if asks.is_empty() {
            resumed = Some((**call).clone());
            record.state = State::working();
        }
    };
    let record = Records::of(server, &caller).update(&id, take_answers).await?;
    if let Some(call) = resumed {
        runner::spawn(server.clone(), caller, id, record.abilities, call);
    }
    Ok(())
}

pub async fn cancel(server: &Server, caller: &Caller, id: String) -> Result<(), ErrorData> {
    let cancel = |record: &mut Record| {
        if matches!(record.state, State::Working { .. } | State::InputRequired { .. }) {
            record.state = State::Cancelled;
        }
    };
    Records::of(server, caller).update(&id, cancel).await.map(drop)
}

/// A plugin may ask again under the same key, but a client answers each of a task's keys once.
fn unique_key(call: &Call, key: &str) -> String {
    format!("{key}.{}", call.round.number)
}

fn summary(id: String, record: &Record) -> Task {
    let [created, updated] =
        [record.created, record.updated].map(|time| humantime::format_rfc3339_millis(time).to_string());
    let mut task = Task::new(id, TaskStatus::Working, created, updated);
    task.status_message = record.message.clone();
    task.with_ttl_ms(record::LIFETIME.as_millis() as u64).with_poll_interval_ms(POLL_INTERVAL_MS)
}
