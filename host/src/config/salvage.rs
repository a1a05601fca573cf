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
        let understood = plugins.values().flat_map(|names| [names.hide.is_some(), names.enabled.is_some()]);
        let may_hide = |key: &&str| ["hide", "enabled"].iter().any(|it| strsim::damerau_levenshtein(key, it) <= 1);
        if text.lines().flat_map(keys).filter(may_hide).count() > understood.filter(|it| *it).count() {
            return None;
        }
        let plugins = plugins.into_iter().map(|(id, Names { prefix, hide, enabled })| {
            let (hide, enabled) = (hide.unwrap_or_default(), enabled.unwrap_or(true));
            (id, Arc::new(PluginConfig { prefix, hide, enabled, ..PluginConfig::default() }))
        });
        Some(Self { plugins: plugins.collect(), ..Self::default() })
    }
}

/// The word before each `=`, or the first word of a line that has none.
fn keys(line: &str) -> Vec<&str> {
    fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
    }
    match line.rsplit_once('=') {
        _ if line.trim_start().starts_with('#') => Vec::new(),
        Some((before, _)) => before.split('=').filter_map(|part| words(part).next_back()).collect(),
        None => words(line).take(1).collect(),
    }
}
