//! Values that the config may keep outside itself.

use anyhow::{Context, Result};
use std::path::PathBuf;

/// Where the host finds a value that the plugin must not see.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Inline(String),
    Variable(String),
    File(PathBuf),
}

impl Source {
    /// Reads the value anew, so that a rotated file takes effect. No error holds any of it.
    pub fn read(&self) -> Result<String> {
        let value = match self {
            Self::Inline(value) => value.clone(),
            Self::Variable(name) => std::env::var(name).ok().with_context(|| {
                format!("the variable {name} is not set for wasmbay; add it to `env` in the client's entry for wasmbay")
            })?,
            Self::File(path) => {
                std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?
            }
        };
        let value = value.trim_start_matches('\u{feff}').trim();
        anyhow::ensure!(!value.is_empty(), "{self} is empty");
        Ok(value.into())
    }

    pub fn variable(&self) -> Option<&String> {
        if let Self::Variable(name) = self { Some(name) } else { None }
    }

    /// For a table with the keys `url`, `url_from_env` and `url_from_file`.
    pub(super) fn of_url(
        inline: Option<String>,
        variable: Option<String>,
        file: Option<PathBuf>,
    ) -> Result<Self, String> {
        Self::one_of(inline, variable, file, "`url`, `url_from_env` and `url_from_file`")
    }

    /// The one source that a table names.
    pub(super) fn one_of(
        inline: Option<String>,
        variable: Option<String>,
        file: Option<PathBuf>,
        keys: &str,
    ) -> Result<Self, String> {
        match (inline, variable, file) {
            (Some(value), None, None) => Ok(Self::Inline(value)),
            (None, Some(name), None) => Ok(Self::Variable(name)),
            (None, None, Some(path)) => Ok(Self::File(path)),
            _ => Err(format!("set exactly one of {keys}")),
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Inline(_) => write!(formatter, "the value in wasmbay.toml"),
            Self::Variable(name) => write!(formatter, "the variable {name}"),
            Self::File(path) => write!(formatter, "the file {}", path.display()),
        }
    }
}
