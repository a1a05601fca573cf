//! What is installed under one id, and putting something else there.

use super::{Fetched, Installed, Provenance, Signature, bundled, web};
use crate::config::lock::{Entry, Lock, Proposal};
use crate::config::{Config, Home, disk, edit_plugin, revoke_all};
use crate::model::{Digest, PluginId, text};
use crate::plugin::{Loader, Plugin};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;
use toml_edit::TableLike;

#[derive(PartialEq)]
pub struct Place {
    pub id: PluginId,
    pub path: PathBuf,
    /// The file's digest, if there is one that can be read.
    pub file: Option<Digest>,
    pub entry: Option<Entry>,
    /// The bundled plugin that the file is some version of.
    pub bundled: Option<&'static str>,
}

/// A plugin that is compiled, so that a bad file replaces nothing and running hosts have it at once.
pub struct Candidate {
    wasm: Vec<u8>,
    pub plugin: Arc<Plugin>,
    pub provenance: Provenance,
    pub signature: Signature,
}

impl Candidate {
    pub async fn compile(loader: &Loader, Fetched { wasm, provenance, signature }: Fetched) -> Result<Self> {
        let prepared = loader.prepare(wasm)?;
        Ok(Self { plugin: loader.compile(&prepared).await?, wasm: prepared.wasm, provenance, signature })
    }

    pub fn digest(&self) -> &Digest {
        &self.plugin.description.digest
    }
}

impl Place {
    pub fn of(home: &Home, id: &PluginId) -> Result<Self> {
        let entry = Lock::load(&home.lock_file())?.plugins.remove(id);
        let existing = Installed::all(home).into_iter().filter(|it| it.id == *id).map(|it| it.path).max();
        let usual = home.plugins.join(id.file_name());
        ensure!(
            usual.parent() == Some(&home.plugins) && !id.contains(|c: char| c == ':' || c.is_control())
                || existing.is_some(),
            "`{id}` cannot be the name of a file"
        );
        ensure!(existing.is_some() || !usual.exists(), "another plugin's id differs from `{id}` only in letter case");
        let path = existing.unwrap_or(usual);
        let file = Loader::read(&path).ok().map(|wasm| Digest::of(&wasm));
        let bundled = file.as_ref().filter(|_| entry.is_none() && !path.is_symlink());
        let bundled = bundled.and_then(|file| bundled::recognize(home, file));
        Ok(Self { id: id.clone(), path, file, entry, bundled })
    }

    /// Whether there is a file, and the lock file has nothing against it.
    pub fn is_intact(&self) -> bool {
        self.file.as_ref().is_some_and(|file| self.entry.as_ref().is_none_or(|entry| entry.vouches_for(file)))
    }

    /// The installed bytes, if they have this digest.
    pub fn file_with(&self, digest: &Digest) -> Option<Vec<u8>> {
        self.file.as_ref().filter(|file| *file == digest)?;
        Loader::read(&self.path).ok().filter(|wasm| Digest::of(wasm) == *digest)
    }

    /// The id's grants and the names of its settings, which a replacement does not inherit.
    pub fn entrusted(&self, home: &Home) -> Result<Vec<String>> {
        let config = Config::load(&home.config)?.plugin(&self.id);
        let mut all = config.grants();
        all.extend(config.settings.keys().map(|name| format!("setting {name}")));
        Ok(all)
    }

    /// What the candidate would displace, in words. `None` if it is a version of what is here.
    pub fn conflict(&self, home: &Home, candidate: &Candidate) -> Result<Option<String>> {
        let id = &self.id;
        Ok(match (&self.entry, &candidate.provenance) {
            (Some(old), Provenance::Downloaded(new))
                if old.source == new.source && (!web::is_redacted(&old.source) || old.digest == new.digest) =>
            {
                (old.key.is_some() && old.key != new.key).then(|| format!("`{id}` is pinned to another key"))
            }
            (Some(old), _) => {
                let pinned = if old.key.is_some() { ", with a pinned key" } else { "" };
                Some(format!("`{id}` came from {}{pinned}", text::line(&old.source)))
            }
            (None, Provenance::Downloaded(_)) if self.file.is_none() => {
                let is_entrusted = !self.entrusted(home)?.is_empty();
                is_entrusted.then(|| format!("`{id}` has grants or settings that were not given to this source"))
            }
            (None, _) if self.file.is_none() => None,
            (None, Provenance::File | Provenance::Bundled(_)) if self.file.as_ref() == Some(candidate.digest()) => None,
            (None, Provenance::File) if self.bundled.is_none() => None,
            (None, Provenance::Bundled(name)) if self.bundled == Some(name) => None,
            (None, _) if self.bundled.is_some() => Some(format!("`{id}` is a bundled plugin")),
            (None, _) => Some(format!("`{id}` is a local file")),
        })
    }

    /// Installs the candidate. Whichever step a crash or a full disk stops, a file is in place that
    /// has its own grants or, if `revoke` is set, none.
    pub fn put(&self, home: &Home, candidate: &Candidate, revoke: bool) -> Result<()> {
        let _others = exclude_others(home)?;
        let id = &self.id;
        ensure!(*self == Self::of(home, id)?, "`{id}` was changed in the meantime; try again");
        disk::remove_abandoned(&home.plugins);
        let is_new = self.file.as_ref() != Some(candidate.digest()) || self.path.is_symlink();
        let staged = is_new.then(|| disk::stage(&self.path, &candidate.wasm)).transpose()?;
        let swap = || staged.map_or(Ok(()), |staged| disk::commit(staged, &self.path));
        if revoke {
            disinherit(home, id)?;
        }
        let entry = match &candidate.provenance {
            Provenance::Downloaded(entry) => {
                Entry { grants: Proposal::all_of(&Config::load(&home.config)?.plugin(id)), ..(**entry).clone() }
            }
            local => {
                if let Provenance::Bundled(name) = local {
                    bundled::remember(home, [(*name, &candidate.wasm[..])])?;
                }
                swap()?;
                return self.entry.iter().try_for_each(|_| Lock::edit(home, |entries| _ = entries.remove(id)));
            }
        };
        let previous = self.file.clone().filter(|_| is_new && !revoke && self.entry.is_some() && self.is_intact());
        Lock::edit(home, |entries| _ = entries.insert(id.clone(), Entry { previous, ..entry.clone() }))?;
        swap()?;
        Lock::edit(home, |entries| _ = entries.insert(id.clone(), entry))
    }

    /// The grants go first and the entry last, so that a crash cannot leave the grants to another file.
    pub fn clear(home: &Home, id: &PluginId) -> Result<()> {
        let _others = exclude_others(home)?;
        Lock::load(&home.lock_file())?;
        disinherit(home, id)?;
        for Installed { path, .. } in Installed::all(home).into_iter().filter(|installed| installed.id == *id) {
            fs::remove_file(&path).with_context(|| format!("cannot delete {}", path.display()))?;
        }
        Lock::edit(home, |entries| _ = entries.remove(id))
    }
}

/// Leaves nothing to the id's next plugin. A setting may hold a key, so the settings go with the grants.
fn disinherit(home: &Home, id: &PluginId) -> Result<()> {
    revoke_all(home, id)?;
    let remove_settings = |table: &mut dyn TableLike| {
        table.remove("settings");
        Ok(())
    };
    edit_plugin(&home.config, id, remove_settings, |_| Ok(())).map(drop)
}

/// The home's own lock is taken by each write to its files.
fn exclude_others(home: &Home) -> Result<File> {
    let folder = home.data().join("installing");
    disk::lock(&folder).with_context(|| format!("cannot write to {}", folder.display()))
}
