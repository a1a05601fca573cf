//! Reading `wasmbay.toml`.

use super::{HttpConfig, PluginConfig, Source, disk, expand_path, startup, toml};
use crate::model::PluginId;
use anyhow::Result;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use url::Url;

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub schemas: SchemaMode,
    pub tools: ToolMode,
    #[serde(deserialize_with = "proxy_url")]
    pub proxy: Option<Url>,
    pub no_proxy: Vec<String>,
    pub ca_file: Option<PathBuf>,
    pub http: Arc<HttpConfig>,
    /// The URL of a store in PostgreSQL.
    #[serde(deserialize_with = "startup::store")]
    pub store: Option<Source>,
    #[serde(deserialize_with = "startup::sealing_key")]
    pub sealing_key: Option<Source>,
    pub plugins: BTreeMap<PluginId, Arc<PluginConfig>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SchemaMode {
    #[default]
    Portable,
    Declared,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolMode {
    #[default]
    Direct,
    Search,
    Both,
}

impl Config {
    /// A missing file is an empty one.
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&disk::read_text(path)?, path)
    }

    /// Parses the text of the file at `path`, and makes its paths absolute.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let mut config: Self = toml::parse_file(text, path)?;
        let folder = path.parent().unwrap_or(path);
        config.ca_file = config.ca_file.map(|file| expand_path(&file, folder));
        for source in config.store.iter_mut().chain(&mut config.sealing_key) {
            if let Source::File(file) = source {
                *file = expand_path(file, folder);
            }
        }
        config.plugins.values_mut().for_each(|plugin| Arc::make_mut(plugin).anchor(folder));
        Ok(config)
    }

    pub fn plugin(&self, id: &PluginId) -> Arc<PluginConfig> {
        self.plugins.get(id).cloned().unwrap_or_default()
    }

    /// The same names and limits, with nothing granted.
    pub fn without_grants(&self) -> Self {
        let plugins = self.plugins.iter().map(|(id, plugin)| (id.clone(), Arc::new(plugin.without_grants())));
        Self { plugins: plugins.collect(), ..self.clone() }
    }
}

fn proxy_url<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Url>, D::Error> {
    let url =
        Url::parse(&String::deserialize(deserializer)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map(Some)
        .ok_or_else(|| serde::de::Error::custom("write the proxy as a URL, such as \"http://proxy.example:3128\""))
}
