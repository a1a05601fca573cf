//! One `[plugins.<id>]` table.

use super::units::{duration, size};
use super::{HostPattern, Source, expand_path};
use crate::model::limits;
use http::{HeaderName, HeaderValue};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use url::Url;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PluginConfig {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    pub hosts: Vec<HostPattern>,
    pub private_hosts: Vec<HostPattern>,
    pub secrets: BTreeMap<String, Secret>,
    pub env: BTreeMap<String, EnvValue>,
    pub databases: BTreeMap<String, Database>,
    #[serde(deserialize_with = "programs")]
    pub launch: BTreeMap<String, Vec<String>>,
    pub settings: BTreeMap<String, Value>,
    #[serde(deserialize_with = "duration")]
    pub timeout: Duration,
    #[serde(deserialize_with = "duration")]
    pub task_timeout: Duration,
    #[serde(deserialize_with = "size")]
    pub memory: u64,
    #[serde(deserialize_with = "size")]
    pub storage: u64,
    /// What a command's tool says of itself.
    pub description: Option<String>,
    pub prefix: Option<String>,
    pub hide: Vec<String>,
    pub enabled: bool,
}

impl Default for PluginConfig {
    fn default() -> Self {
        Self {
            read: Vec::new(),
            write: Vec::new(),
            hosts: Vec::new(),
            private_hosts: Vec::new(),
            secrets: BTreeMap::new(),
            env: BTreeMap::new(),
            databases: BTreeMap::new(),
            launch: BTreeMap::new(),
            settings: BTreeMap::new(),
            timeout: limits::CALL_TIME,
            task_timeout: limits::TASK_TIME,
            memory: limits::CALL_MEMORY,
            storage: limits::STORED_BYTES,
            description: None,
            prefix: None,
            hide: Vec::new(),
            enabled: true,
        }
    }
}

impl PluginConfig {
    /// The keys that give access to something.
    pub const GRANT_KEYS: [&str; 8] =
        ["read", "write", "hosts", "private_hosts", "secrets", "env", "databases", "launch"];

    pub fn without_grants(&self) -> Self {
        let Self { settings, timeout, task_timeout, memory, storage, description, prefix, hide, enabled, .. } =
            self.clone();
        Self { settings, timeout, task_timeout, memory, storage, description, prefix, hide, enabled, ..Self::default() }
    }

    /// Makes the paths absolute. `folder` holds the config file.
    pub(super) fn anchor(&mut self, folder: &Path) {
        let secrets = self.secrets.values_mut().map(|secret| &mut secret.source);
        let urls = self.databases.values_mut().map(|database| &mut database.url);
        let files =
            secrets.chain(urls).filter_map(|source| if let Source::File(path) = source { Some(path) } else { None });
        for path in self.read.iter_mut().chain(&mut self.write).chain(files) {
            *path = expand_path(path, folder);
        }
        for database in self.databases.values_mut() {
            database.folder = folder.into();
        }
        // A bare name is looked up on PATH.
        for program in self.launch.values_mut().map(|command| &mut command[0]) {
            if Path::new(program).components().count() > 1 {
                *program = expand_path(Path::new(program), folder).display().to_string();
            }
        }
    }

    /// Where its secrets and database URLs come from.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.secrets.values().map(|secret| &secret.source).chain(self.databases.values().map(|database| &database.url))
    }

    /// The files that hold this plugin's secrets.
    pub fn secret_files(&self) -> impl Iterator<Item = &Path> {
        self.sources().filter_map(|source| if let Source::File(path) = source { Some(path.as_path()) } else { None })
    }

    /// The host's variables that its grants read.
    pub fn variables(&self) -> impl Iterator<Item = &String> {
        let passed = self.env.values().filter_map(|value| match value {
            EnvValue::Reference { from_env } => Some(from_env),
            EnvValue::Text(_) => None,
        });
        self.sources().filter_map(Source::variable).chain(passed)
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "SecretTable")]
pub struct Secret {
    pub source: Source,
    pub origin: url::Origin,
    pub header: HeaderName,
    pub prefix: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `from_env` or `from_file`, and `origin`")]
struct SecretTable {
    from_env: Option<String>,
    from_file: Option<PathBuf>,
    origin: Url,
    header: Option<String>,
    prefix: Option<String>,
}

impl TryFrom<SecretTable> for Secret {
    type Error = String;

    fn try_from(SecretTable { from_env, from_file, origin, header, prefix }: SecretTable) -> Result<Self, String> {
        let is_private = origin.scheme() == "https" || origin.scheme() == "http" && super::hosts::is_loopback(&origin);
        if !is_private || origin.path() != "/" {
            return Err("a secret's `origin` is https://HOST[:PORT] with no path; http:// is for loopback only".into());
        }
        let prefix = prefix.unwrap_or_else(|| if header.is_none() { "Bearer " } else { "" }.into());
        HeaderValue::from_str(&prefix).map_err(|_| "`prefix` cannot be part of a header")?;
        Ok(Self {
            source: Source::one_of(None, from_env, from_file, "`from_env` and `from_file`")?,
            origin: origin.origin(),
            header: header
                .as_deref()
                .unwrap_or("authorization")
                .parse()
                .map_err(|_| "`header` is not a header's name")?,
            prefix,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = r#"write a variable as "text" or as { from_env = "NAME" }"#)]
pub enum EnvValue {
    Text(String),
    Reference { from_env: String },
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "DatabaseTable")]
pub struct Database {
    pub url: Source,
    pub write: bool,
    /// Where a relative path in the URL starts.
    pub folder: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `url`, `url_from_env` or `url_from_file`")]
struct DatabaseTable {
    url: Option<String>,
    url_from_env: Option<String>,
    url_from_file: Option<PathBuf>,
    #[serde(default)]
    write: bool,
}

impl TryFrom<DatabaseTable> for Database {
    type Error = String;

    fn try_from(table: DatabaseTable) -> Result<Self, String> {
        let url = Source::of_url(table.url, table.url_from_env, table.url_from_file)?;
        Ok(Self { url, write: table.write, folder: PathBuf::new() })
    }
}

fn programs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Vec<String>>, D::Error> {
    let programs = BTreeMap::<String, Vec<String>>::deserialize(deserializer)?;
    match programs.iter().find(|(_, command)| command.is_empty()) {
        Some((name, _)) => {
            Err(D::Error::custom(format!(r#"`{name}` needs a program, as in ["firefox", "--new-window"]"#)))
        }
        None => Ok(programs),
    }
}
