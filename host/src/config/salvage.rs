//! What an invalid `wasmbay.toml` still keeps from clients, when no valid version is known.

use super::{Config, PluginConfig, disk, toml};
use crate::model::PluginId;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

#[derive(Deserialize)]
struct Lenient {
    plugins: BTreeMap<PluginId, Names>,
}

#[derive(Deserialize)]
struct Names {
    prefix: Option<String>,
    hide: Option<Vec<String>>,
    enabled: Option<bool>,
}

impl Config {
    /// The file's `prefix`, `hide` and `enabled` alone. `None` if it may hide something, and nobody can tell what.
    pub fn salvage(path: &Path) -> Option<Self> {
        let text = disk::read_text(path).ok()?;
        let plugins = toml::parse_file(&text, path).map(|Lenient { plugins }| plugins).unwrap_or_default();
        let is_understood = plugins.values().any(|names| names.hide.is_some() || names.enabled.is_some());
        let mut lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        if !is_understood && lines.any(|line| line.contains("hide") || line.contains("enabled")) {
            return None;
        }
        let plugins = plugins.into_iter().map(|(id, Names { prefix, hide, enabled })| {
            let (hide, enabled) = (hide.unwrap_or_default(), enabled.unwrap_or(true));
            (id, Arc::new(PluginConfig { prefix, hide, enabled, ..PluginConfig::default() }))
        });
        Some(Self { plugins: plugins.collect(), ..Self::default() })
    }
}
