//! A caller's tasks in the store.

use crate::capability::store::{Space, Store, Write, Written};
use crate::config::disk::random_hex;
use crate::dispatch::Call;
use crate::mcp::{Server, client::Abilities, errors::internal};
use crate::model::{Ask, Caller, Object, PluginId};
use rmcp::model::ErrorData;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub const LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// A host that has not renewed its claim on a task for this long is taken to have stopped.
pub const LEASE: Duration = Duration::from_secs(15);
/// No plugin's id starts with a dot.
const SPACE: &str = ".tasks";
const QUOTA: u64 = 512 << 20;

#[derive(Serialize, Deserialize)]
pub struct Record {
    plugin: PluginId,
    pub created: SystemTime,
    pub updated: SystemTime,
    pub message: Option<String>,
    pub abilities: Abilities,
    pub state: State,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum State {
    Working { leased_until: SystemTime },
    InputRequired { call: Box<Call>, asks: Vec<Ask> },
    Completed(Object),
    Failed(Object),
    Cancelled,
}

impl State {
    pub fn working() -> Self {
        Self::Working { leased_until: SystemTime::now() + LEASE }
    }

    pub fn failed(error: ErrorData) -> Self {
        Self::Failed(rmcp::model::object(json!(error)))
    }
}

pub struct Records {
    store: Arc<Store>,
    space: Space,
    caller: Caller,
}

impl Records {
    pub fn of(server: &Server, caller: &Caller) -> Self {
        Self {
            store: server.dispatcher.catalog.store.clone(),
            space: Space { plugin: SPACE.into(), caller: caller.name.clone(), quota: QUOTA },
            caller: caller.clone(),
        }
    }

    /// Also deletes the oldest tasks that have expired.
    pub async fn create(&self, plugin: PluginId, abilities: Abilities) -> Result<(String, Record), ErrorData> {
        let now = SystemTime::now();
        let oldest = self.store.scan(self.space.clone(), String::new(), None).await.map_err(internal)?;
        for (key, _) in oldest.into_iter().take_while(|(id, _)| is_expired(id)).take(16) {
            self.write(Write { key, value: None, expected: None }).await?;
        }
        let id = id_prefix(now) + &random_hex()[..32];
        let record = Record { plugin, created: now, updated: now, message: None, abilities, state: State::working() };
        self.write(Write { key: id.clone(), value: Some(encode(&record)), expected: None }).await?;
        Ok((id, record))
    }

    /// Changes a record atomically. `change` runs again if another host got in between.
    pub async fn update(&self, id: &str, mut change: impl FnMut(&mut Record)) -> Result<Record, ErrorData> {
        loop {
            let old =
                self.store.get(self.space.clone(), id.into()).await.map_err(internal)?.filter(|_| !is_expired(id));
            let old = old.ok_or_else(unknown)?;
            let mut record: Record = serde_json::from_slice(&old).map_err(internal)?;
            // The caller's newer token may open fewer plugins.
            if !self.caller.sees(&record.plugin) {
                return Err(unknown());
            }
            change(&mut record);
            if matches!(record.state, State::Working { leased_until } if leased_until < SystemTime::now()) {
                record.state = State::failed(internal("The host that ran this task stopped before it finished."));
            }
            if encode(&record) == old {
                return Ok(record);
            }
            record.updated = SystemTime::now();
            if self.write(Write { key: id.into(), value: Some(encode(&record)), expected: Some(Some(old)) }).await? {
                return Ok(record);
            }
        }
    }

    async fn write(&self, write: Write) -> Result<bool, ErrorData> {
        match self.store.write(self.space.clone(), write).await.map_err(internal)? {
            Written::OverQuota => Err(internal("Your tasks of the last day fill their storage. Try again later.")),
            written => Ok(written != Written::NotAsExpected),
        }
    }
}

fn unknown() -> ErrorData {
    ErrorData::invalid_params("There is no such task. It may have expired.", None)
}

/// Ids start with their time, so that the oldest sort first.
fn id_prefix(time: SystemTime) -> String {
    format!("{:010x}", time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs())
}

fn is_expired(id: &str) -> bool {
    *id < *id_prefix(SystemTime::now() - LIFETIME)
}

fn encode(record: &Record) -> Vec<u8> {
    serde_json::to_vec(record).expect("a record serializes")
}
