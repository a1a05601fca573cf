use super::Grants;
use crate::model::{Caller, Client, Directory, Failure, FailureKind, Nobody, PluginId, text};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

const DENIALS_KEPT: usize = 8;

/// One round of one call, as its capabilities see it.
pub struct Access {
    pub grants: Arc<Grants>,
    pub caller: Caller,
    pub client: Arc<dyn Client>,
    pub directory: Arc<dyn Directory>,
    pub started: Instant,
    pub is_task: bool,
    /// The call's place among those that run. Its instance holds on to that, which outlasts a cancelled call.
    pub turn: Weak<dyn Send + Sync>,
    pub(super) requests_in_flight: AtomicUsize,
    pub(super) launches: AtomicUsize,
    denials: Mutex<Vec<Denial>>,
}

/// Something that a call was refused. The plugin learns that much; the host adds the remedy to
/// the result, since it can hold facts about the machine.
#[derive(Debug, Clone, PartialEq)]
pub struct Denial {
    /// `files`, `http`, `secret`, `sql`, `store` or `launch`.
    pub capability: &'static str,
    /// Completes "the plugin may not …".
    pub action: String,
    pub remedy: Remedy,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Remedy {
    /// Arguments for `wasmbay grant PLUGIN`.
    Grant(Vec<String>),
    /// Why no grant would help, and what would.
    Other(String),
}

impl Remedy {
    pub fn grant(flag: &str, value: impl ToString) -> Self {
        Self::Grant(vec![flag.into(), value.to_string()])
    }

    /// For a name that the plugin chose. With `=` in it, the plugin would also choose what the name stands for.
    pub fn grant_named(flag: &str, name: &str) -> Self {
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || " -_.".contains(c)) && !name.starts_with('-');
        if is_plain { Self::grant(flag, name) } else { Self::Grant(Vec::new()) }
    }
}

impl Access {
    pub fn new(
        grants: Arc<Grants>,
        caller: Caller,
        client: Arc<dyn Client>,
        directory: Arc<dyn Directory>,
        started: Instant,
        is_task: bool,
    ) -> Self {
        let (requests_in_flight, launches, denials) = Default::default();
        Self {
            grants,
            caller,
            client,
            directory,
            started,
            is_task,
            turn: Weak::<()>::new(),
            requests_in_flight,
            launches,
            denials,
        }
    }

    /// No grants, no settings, no store and no client: how a plugin describes itself.
    pub fn nothing() -> Self {
        let grants = Grants::new("plugin".parse().expect("a valid id"), Arc::default(), Arc::default());
        Self::new(Arc::new(grants), Caller::default(), Arc::new(Nobody), Arc::new(Nobody), Instant::now(), false)
    }

    pub fn plugin(&self) -> &PluginId {
        &self.grants.plugin
    }

    pub fn time_limit(&self) -> Duration {
        let config = &self.grants.config;
        if self.is_task { config.task_timeout.max(config.timeout) } else { config.timeout }
    }

    pub fn deadline(&self) -> Instant {
        self.started + self.time_limit()
    }

    /// Records a denial, and returns what the plugin is told.
    pub fn deny(&self, capability: &'static str, action: String, remedy: Remedy) -> Failure {
        let action = text::line(&text::clip(&action, 500)).into_owned();
        let failure = FailureKind::Denied.because(format!("This plugin may not {action}."));
        let denial = Denial { capability, action, remedy };
        let mut denials = self.denials.lock().unwrap();
        if denials.len() < DENIALS_KEPT && !denials.contains(&denial) {
            denials.push(denial);
        }
        failure
    }

    pub fn denials(&self) -> Vec<Denial> {
        self.denials.lock().unwrap().clone()
    }
}
