//! `wasmbay.lock`: where each downloaded plugin came from, and which file its grants are for.

use super::{EnvValue, Home, PluginConfig, Source, disk, toml};
use crate::model::{Digest, Need, NeedKind, Object, PluginId, limits};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;
use toml_edit::{Item, Table};

const FORMAT: u32 = 1;
const HEADING: &str = "# Written by wasmbay. `wasmbay sync FILE` installs these plugins on another machine.\n";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    version: u32,
    #[serde(default)]
    pub plugins: BTreeMap<PluginId, Entry>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// A repository or a URL, with no version and no credentials. The grants and the data belong to it.
    pub source: String,
    /// The tag or digest that `update` asks for.
    pub follows: Option<String>,
    pub manifest: Option<Digest>,
    /// Of the plugin's file.
    pub digest: Digest,
    /// The file that is being replaced, which keeps its grants if the swap is cut short.
    pub previous: Option<Digest>,
    /// The publisher's public key, as the body of its PEM file.
    pub key: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grants: Vec<Proposal>,
}

/// A grant without what is particular to one machine or private to its user. It grants nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    kind: NeedKind,
    name: Option<String>,
    #[serde(flatten)]
    details: Object,
}

/// Whether a build is the one that its id's grants and stored data are meant for.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Standing {
    /// Not downloaded, so any build is.
    #[default]
    Local,
    /// Downloaded from this source.
    Locked(String),
    /// It is not the file that was downloaded.
    Stranger,
    /// The lock file is invalid.
    Unknown,
}

impl Default for Lock {
    fn default() -> Self {
        Self { version: FORMAT, plugins: BTreeMap::new() }
    }
}

impl Lock {
    /// A missing file has no entries. An empty one is invalid, since it may have lost them.
    pub fn load(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let metadata = match std::fs::metadata(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Self::default());
            }
            metadata => metadata.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let limit = bytesize::ByteSize(limits::PACKAGE_DOCUMENT_BYTES);
        ensure!(metadata.is_file() && metadata.len() <= limit.0, "{} is not a file of up to {limit}", path.display());
        let text = disk::read_text(path)?;
        let Versioned { version } = toml::parse_file(&text, path)?;
        ensure!(
            version == FORMAT,
            "{}: it has format {version}, and this wasmbay reads {FORMAT}; upgrade wasmbay",
            path.display()
        );
        toml::parse_file(&text, path)
    }

    /// Changes the home's lock file while no other process does.
    pub fn edit(home: &Home, change: impl FnOnce(&mut BTreeMap<PluginId, Entry>)) -> Result<()> {
        let path = home.lock_file();
        let rewrite = |old: &str| {
            let mut lock = Self::load(&path)?;
            let before = lock.plugins.clone();
            change(&mut lock.plugins);
            if lock.plugins == before { Ok(old.into()) } else { lock.to_toml() }
        };
        disk::rewrite(&path, rewrite).map(drop)
    }

    /// Brings a downloaded plugin's proposals in line with what it has been granted.
    pub fn record_grants(home: &Home, id: &PluginId, granted: &PluginConfig) -> Result<()> {
        if !home.lock_file().exists() {
            return Ok(());
        }
        Self::edit(home, |entries| {
            if let Some(entry) = entries.get_mut(id) {
                entry.grants = Proposal::all_of(granted);
            }
        })
    }

    pub fn standing(&self, id: &PluginId, file: &Digest) -> Standing {
        match self.plugins.get(id) {
            None => Standing::Local,
            Some(entry) if entry.vouches_for(file) => Standing::Locked(entry.source.clone()),
            Some(_) => Standing::Stranger,
        }
    }

    /// A table for each plugin and a line for each grant, so that changes merge well.
    fn to_toml(&self) -> Result<String> {
        let mut document = toml_edit::ser::to_document(self)?;
        let mut plugins = Table::new();
        plugins.set_implicit(true);
        for (id, entry) in &self.plugins {
            let mut table = toml_edit::ser::to_document(entry)?.into_table();
            if let Some(grants) = table.get_mut("grants").and_then(Item::as_array_mut) {
                grants.iter_mut().for_each(|grant| grant.decor_mut().set_prefix("\n    "));
                grants.set_trailing_comma(true);
                grants.set_trailing("\n");
            }
            plugins.insert(id, table.into());
        }
        document.insert("plugins", plugins.into());
        Ok(format!("{HEADING}{document}"))
    }
}

impl Entry {
    /// Whether it was added by its digest.
    pub fn is_pinned(&self) -> bool {
        self.follows.as_ref().is_some_and(|version| version.contains(':'))
    }

    pub fn vouches_for(&self, file: &Digest) -> bool {
        self.digest == *file || self.previous.as_ref() == Some(file)
    }
}

impl Standing {
    pub fn is_trusted(&self) -> bool {
        matches!(self, Self::Local | Self::Locked(_))
    }

    /// What a stranger's user should know.
    pub fn advice(&self, home: &Home, id: &PluginId) -> Option<String> {
        (*self == Self::Stranger).then(|| {
            let file = home.plugins.join(id.file_name()).display().to_string();
            format!(
                "The file of `{id}` does not match wasmbay.lock, so its grants, settings and stored data are \
                 withheld. To restore the downloaded file, run: {}\nTo keep this file, without them, run: {}",
                home.command(["sync"]),
                home.command(["add", &file, "--replace"])
            )
        })
    }
}

impl Proposal {
    pub fn all_of(granted: &PluginConfig) -> Vec<Self> {
        let plain = |kind, name: Option<String>| Self { kind, name, details: Object::new() };
        let named = |kind, name: &dyn ToString| plain(kind, Some(name.to_string()));
        let mut all = Vec::new();
        all.extend(granted.read.first().map(|_| plain(NeedKind::Read, None)));
        all.extend(granted.write.first().map(|_| plain(NeedKind::Write, None)));
        all.extend(granted.hosts.iter().map(|host| named(NeedKind::Host, host)));
        all.extend(granted.private_hosts.iter().map(|host| named(NeedKind::PrivateHost, host)));
        all.extend(granted.secrets.iter().map(|(name, secret)| {
            let proposal = named(NeedKind::Secret, name)
                .with("origin", secret.origin.ascii_serialization())
                .with("header", secret.header.as_str())
                .with("prefix", secret.prefix.as_str());
            match &secret.source {
                Source::Variable(variable) => proposal.with("from_env", variable.as_str()),
                _ => proposal,
            }
        }));
        // A variable's text may be private, and its name alone would propose the host's own variable.
        let passed_on =
            granted.env.iter().filter(|(name, value)| **value == EnvValue::Reference { from_env: (*name).clone() });
        all.extend(passed_on.map(|(name, _)| named(NeedKind::Env, name)));
        all.extend(granted.databases.iter().map(|(name, it)| named(NeedKind::Database, name).with("write", it.write)));
        all.extend(granted.launch.keys().map(|name| named(NeedKind::Launch, name)));
        all
    }

    pub fn need(&self) -> Need {
        let extra = Some(Box::new(self.details.clone()));
        Need { kind: self.kind, name: self.name.clone(), reason: None, optional: false, extra }
    }

    fn with(mut self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        self.details.insert(key.into(), value.into());
        self
    }
}
