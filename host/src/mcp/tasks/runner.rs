//! Running a task until it ends or needs input, while keeping its record up to date.

use super::record::{LEASE, Record, Records, State};
use crate::dispatch::{Call, Origin};
use crate::mcp::client::{Abilities, missing_capability};
use crate::mcp::{Server, asks::input_requests, errors, results};
use crate::model::{Caller, Client, Reply, Stop};
use rmcp::model::ErrorData;
use serde_json::json;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

/// How soon a cancellation stops the work, and progress shows.
const HEARTBEAT: Duration = Duration::from_millis(500);

/// A task's progress becomes its status message.
struct TaskClient {
    abilities: Abilities,
    message: Mutex<Option<String>>,
}

impl Client for TaskClient {
    fn supports(&self, feature: &str) -> bool {
        self.abilities.supports(feature)
    }

    fn progress(&self, done: f64, total: Option<f64>, message: Option<String>) {
        *self.message.lock().unwrap() = message.or_else(|| Some(format!("{done} of {}", total?)));
    }
}

pub fn spawn(server: Arc<Server>, caller: Caller, id: String, abilities: Abilities, call: Call) {
    server.tasks.clone().spawn(async move {
        let records = Records::of(&server, &caller);
        let client = Arc::new(TaskClient { abilities, message: Mutex::default() });
        let origin = Origin { caller, client: client.clone(), is_task: true, is_behind: None };
        let state = tokio::select! {
            state = run(&server, &origin, abilities, call) => state.unwrap_or_else(State::failed),
            () = until_cancelled(&records, &id, &client) => return,
        };
        let ended = Instant::now();
        while let Err(error) = end(&records, &id, state.clone()).await {
            tracing::warn!("a task's result could not be stored: {}", error.message);
            // A store that does not take the failure either is down, and may be back within the lease.
            if end(&records, &id, State::failed(error)).await.is_ok() || ended.elapsed() > LEASE {
                break;
            }
            tokio::time::sleep(HEARTBEAT).await;
        }
    });
}

async fn run(server: &Server, origin: &Origin, abilities: Abilities, mut call: Call) -> Result<State, ErrorData> {
    let reply = loop {
        let started = Instant::now();
        let (asks, state) = match server.dispatcher.dispatch(&call, origin).await {
            Ok(reply) => break reply,
            Err(Stop::Failed(failure)) => break errors::reply(failure, &call.target)?,
            Err(Stop::NeedsInput { asks, state }) => (asks, state),
            Err(Stop::NeedsTask { state }) => (Vec::new(), state),
        };
        call.round.advance(state, started.elapsed());
        input_requests(&asks)?;
        if let Some(feature) = asks.iter().find_map(|ask| abilities.lacks(ask)) {
            return Err(missing_capability(feature));
        }
        if !asks.is_empty() {
            return Ok(State::InputRequired { call: Box::new(call), asks });
        }
    };
    let Reply::Tool(result) = reply else { unreachable!("only tools become tasks") };
    Ok(State::Completed(rmcp::model::object(json!(results::tool(result, abilities.revision)))))
}

async fn until_cancelled(records: &Records, id: &str, client: &TaskClient) {
    let beat = |record: &mut Record| {
        let State::Working { leased_until } = record.state else { return };
        record.message = client.message.lock().unwrap().clone();
        if leased_until < SystemTime::now() + LEASE / 2 {
            record.state = State::working();
        }
    };
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        // A store that cannot be reached is no reason to stop the work.
        if records.update(id, beat).await.is_ok_and(|record| !matches!(record.state, State::Working { .. })) {
            return;
        }
    }
}

async fn end(records: &Records, id: &str, state: State) -> Result<Record, ErrorData> {
    let end = |record: &mut Record| {
        if matches!(record.state, State::Working { .. }) {
            (record.state, record.message) = (state.clone(), None);
        }
    };
    records.update(id, end).await
}
