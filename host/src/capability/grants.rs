use super::{files::Boundaries, http::Network, sql::Connections, store::Store};
use crate::config::{Config, EnvValue, Home, PluginConfig, lock::Standing};
use crate::model::{PluginId, limits};
use serde_json::Value;
use std::{path::PathBuf, sync::Arc};
use tokio::sync::Semaphore;

/// What all plugins' capabilities have in common under one version of the config.
#[derive(Default)]
pub struct Shared {
    pub boundaries: Boundaries,
    pub network: Network,
    /// `None` while a plugin describes itself.
    pub store: Option<Arc<Store>>,
    pub dev_logs: Option<PathBuf>,
}

impl Shared {
    /// `linked` are the files that links in the plugins directory point to.
    pub fn new(home: &Home, config: &Config, linked: &[PathBuf], store: Arc<Store>) -> Self {
        Self {
            boundaries: Boundaries::new(home, config, linked),
            network: Network::new(config),
            store: Some(store),
            dev_logs: Some(home.dev_logs()),
        }
    }
}

/// What one plugin may do.
pub struct Grants {
    pub plugin: PluginId,
    pub config: Arc<PluginConfig>,
    pub shared: Arc<Shared>,
    pub standing: Standing,
    /// Turns at opening a file.
    pub opens: Arc<Semaphore>,
    pub(super) connections: Connections,
}

impl Grants {
    pub fn new(plugin: PluginId, config: Arc<PluginConfig>, shared: Arc<Shared>) -> Self {
        let opens = Arc::new(Semaphore::new(limits::OPENS_IN_FLIGHT));
        Self { plugin, config, shared, opens, standing: Standing::Local, connections: Connections::default() }
    }

    /// For a build of this standing: one that is not trusted gets nothing.
    pub fn limited_by(self, standing: Standing) -> Self {
        let config = match standing {
            Standing::Local | Standing::Locked(_) => self.config,
            Standing::Unknown => Arc::new(self.config.without_grants()),
            // A setting may hold a key, which was meant for the downloaded file.
            Standing::Stranger => {
                Arc::new(PluginConfig { settings: Default::default(), ..self.config.without_grants() })
            }
        };
        Self { config, standing, ..self }
    }

    /// The plugin's environment. A reference to a variable that the host lacks is left out.
    pub fn env(&self) -> impl Iterator<Item = (&str, String)> {
        self.config.env.iter().filter_map(|(name, value)| match value {
            EnvValue::Text(text) => Some((name.as_str(), text.clone())),
            EnvValue::Reference { from_env } => Some((name.as_str(), std::env::var(from_env).ok()?)),
        })
    }

    /// Text as it is, and any other value as JSON.
    pub fn setting(&self, key: &str) -> Option<String> {
        self.config.settings.get(key).map(|value| match value {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        })
    }
}
