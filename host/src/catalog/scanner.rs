//! The state of each file in the plugins directory, and of the config, from one scan to the next.

use super::vouching::{Verdict, Voucher};
use super::{Catalog, Found, Served, Snapshot};
use crate::capability::{Grants, Shared};
use crate::config::{Config, Home, PluginConfig, disk::Stamp, lock::Standing, real_path};
use crate::model::{PluginId, text};
use crate::plugin::Plugin;
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio_util::task::AbortOnDropHandle;

/// Build tools delete a file before they write the next. Its plugin serves on for this long.
const ABSENCE_GRACE: Duration = Duration::from_millis(250);
/// While many plugins load, snapshots are this many times as far apart as they take to make.
const BATCH_FACTOR: u32 = 20;

#[derive(Default)]
pub struct Scanner {
    slots: BTreeMap<PluginId, Slot>,
    /// Files whose id another file has.
    twins: Vec<(PluginId, PathBuf)>,
    folder_problem: Option<String>,
    config: Arc<Config>,
    /// The last valid config that was not an empty file.
    last_written: Option<Config>,
    /// The file is invalid and may hide any plugin's tools, so none is served.
    is_all_hidden: bool,
    config_problem: Option<String>,
    /// `None` before the first scan, and the inner one while there is no file.
    config_stamp: Option<Option<Stamp>>,
    voucher: Voucher,
    links: Vec<PathBuf>,
    shared: Option<Arc<Shared>>,
    attempts: u64,
    is_started: bool,
    /// Until then, a load that ends while others go on makes no snapshot of its own.
    batch_until: Option<Instant>,
    /// Whether such a load waits for the next snapshot.
    has_batch: bool,
}

#[derive(Default)]
struct Slot {
    path: PathBuf,
    stamp: Option<Stamp>,
    /// The last version that loaded.
    plugin: Option<Arc<Plugin>>,
    verdict: Verdict,
    grants: Option<Arc<Grants>>,
    problem: Option<String>,
    loading: Option<(u64, AbortOnDropHandle<()>)>,
    /// Whether the cache knew this very file.
    is_recalled: bool,
    absent_since: Option<Instant>,
}

/// Of the files that decide on grants.
pub fn stamps(home: &Home) -> [Option<Stamp>; 2] {
    [&home.config, &home.lock_file()].map(|path| Stamp::of(path).ok())
}

impl Scanner {
    /// Returns whether anything changed.
    pub fn scan(&mut self, catalog: &Arc<Catalog>) -> bool {
        let (home, mut changed) = (&catalog.home, false);
        // No plugin's file may be paired with a config or a lock file from before or after it.
        loop {
            changed |=
                self.read_config(&home.config) | self.voucher.read(&home.lock_file()) | self.read_folder(catalog);
            if !self.is_stale(home) {
                return changed;
            }
            self.slots.iter_mut().for_each(|(id, slot)| _ = slot.judge(id, &self.voucher));
        }
    }

    pub fn is_stale(&self, home: &Home) -> bool {
        self.stamps() != stamps(home)
    }

    fn stamps(&self) -> [Option<Stamp>; 2] {
        [self.config_stamp.flatten(), self.voucher.stamp]
    }

    /// The files that links in the plugins directory point to.
    pub fn links(&self) -> &[PathBuf] {
        &self.links
    }

    pub fn stop_waiting(&mut self) -> bool {
        !std::mem::replace(&mut self.is_started, true)
    }

    /// An invalid file keeps its names and limits from the last valid one, and loses its grants.
    fn read_config(&mut self, path: &Path) -> bool {
        let stamp = Some(Stamp::of(path).ok());
        if std::mem::replace(&mut self.config_stamp, stamp) == stamp {
            return false;
        }
        let loaded = Config::load(path).map_err(|error| format!("{error:#}"));
        self.config_problem = loaded.as_ref().err().cloned();
        let config = loaded.map(Some).unwrap_or_else(|problem| {
            tracing::error!("every grant is suspended until this is mended: {problem}");
            self.last_written.as_ref().map(Config::without_grants).or_else(|| Config::salvage(path))
        });
        let was_all_hidden = std::mem::replace(&mut self.is_all_hidden, config.is_none());
        let config = config.unwrap_or_default();
        // An editor may empty the file, or delete it, on the way to saving a typo.
        if self.config_problem.is_none() && stamp.flatten().is_some_and(|stamp| stamp.len > 0) {
            self.last_written = Some(config.clone());
        }
        if config != *self.config || was_all_hidden != self.is_all_hidden {
            (self.config, self.shared) = (Arc::new(config), None);
        }
        true
    }

    fn read_folder(&mut self, catalog: &Arc<Catalog>) -> bool {
        let folder = &catalog.home.plugins;
        let entries = std::fs::read_dir(folder);
        let problem = entries
            .as_ref()
            .err()
            .map(|error| format!("the plugins directory {} cannot be read: {error}", folder.display()));
        let (mut files, mut links) = (Vec::new(), Vec::new());
        for entry in entries.into_iter().flatten().flatten() {
            let path = entry.path();
            let Some(id) = PluginId::of_file(&path) else { continue };
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                links.extend(
                    std::fs::read_link(&path).map(|target| folder.join(target)).into_iter().chain([real_path(&path)]),
                );
            }
            files.push((id, path));
        }
        // `a.wasm` sorts last, and so wins over `a.WASM`.
        files.sort();
        let (mut present, mut twins) = (BTreeMap::new(), Vec::new());
        for (id, path) in files {
            twins.extend(present.insert(id.clone(), path).map(|twin| (id, twin)));
        }

        let mut changed = problem != self.folder_problem || twins != self.twins;
        if let Some(problem) = problem.as_ref().filter(|_| changed) {
            tracing::warn!("{problem}");
        }
        (self.folder_problem, self.twins) = (problem, twins);
        if links != self.links {
            (self.links, self.shared, changed) = (links, None, true);
        }
        let before = self.slots.len();
        self.slots.retain(|id, slot| present.contains_key(id) || slot.outlasts_absence(catalog));
        changed |= self.slots.len() != before;
        for (id, path) in present {
            changed |= self.check_file(catalog, id, path);
        }
        changed
    }

    fn check_file(&mut self, catalog: &Arc<Catalog>, id: PluginId, path: PathBuf) -> bool {
        let stamp = Stamp::of(&path).ok();
        let slot = self.slots.entry(id.clone()).or_default();
        let is_back = slot.absent_since.take().is_some();
        if (&slot.path, slot.stamp) == (&path, stamp) {
            return is_back;
        }
        (slot.path, slot.stamp) = (path, stamp);
        match stamp.and_then(|stamp| catalog.loader.recall(&slot.path, stamp)) {
            Some(plugin) => {
                (slot.plugin, slot.problem, slot.loading, slot.is_recalled) = (Some(plugin), None, None, true)
            }
            None => self.start_load(catalog, id),
        }
        true
    }

    pub fn rebuild(&mut self, catalog: &Arc<Catalog>, id: &PluginId, damaged: &Arc<Plugin>) -> bool {
        let is_due = |slot: &Slot| {
            slot.loading.is_none() && slot.plugin.as_ref().is_some_and(|plugin| Arc::ptr_eq(plugin, damaged))
        };
        let is_due = self.slots.get(id).is_some_and(is_due);
        if is_due {
            catalog.loader.discard(damaged);
            self.start_load(catalog, id.clone());
        }
        is_due
    }

    /// Replaces a load in progress, which kills its compiler.
    fn start_load(&mut self, catalog: &Arc<Catalog>, id: PluginId) {
        let Some(slot) = self.slots.get_mut(&id) else { return };
        self.attempts += 1;
        let (catalog, attempt, path) = (catalog.clone(), self.attempts, slot.path.clone());
        let load = tokio::spawn(async move {
            let result = catalog.loader.clone().load(path).await;
            catalog.finish_load(&id, attempt, result);
        });
        slot.loading = Some((attempt, AbortOnDropHandle::new(load)));
    }

    pub fn finish_load(&mut self, id: &PluginId, attempt: u64, result: Result<Arc<Plugin>>) -> bool {
        let Some(slot) = self.slots.get_mut(id) else { return false };
        if slot.loading.take_if(|(current, _)| *current == attempt).is_none() {
            return false;
        }
        slot.problem = result.as_ref().err().map(|error| format!("{error:#}"));
        match result {
            Ok(plugin) => {
                tracing::info!(plugin = %id, "loaded");
                for skipped in &plugin.description.skipped {
                    tracing::warn!(plugin = %id, "skipped `{}`: {}", text::line(&skipped.name), text::line(&skipped.reason));
                }
                slot.plugin = Some(plugin);
                slot.judge(id, &self.voucher);
            }
            Err(error) => tracing::warn!(plugin = %id, "did not load: {}", text::line(&format!("{error:#}"))),
        }
        true
    }

    /// Whether the load that just ended can wait for a later snapshot, which is then sure to come.
    pub fn batch(&mut self, catalog: &Arc<Catalog>) -> bool {
        let is_busy = self.slots.values().any(|slot| slot.loading.is_some());
        let Some(until) = self.batch_until.filter(|until| is_busy && Instant::now() < *until) else { return false };
        if !std::mem::replace(&mut self.has_batch, true) {
            let catalog = catalog.clone();
            tokio::spawn(async move {
                tokio::time::sleep_until(until.into()).await;
                catalog.update(|scanner| scanner.has_batch);
            });
        }
        true
    }

    pub fn snapshot(&mut self, catalog: &Catalog) -> Snapshot {
        let started = Instant::now();
        self.is_started |= self.slots.values().all(|slot| slot.loading.is_none());
        let shared = self.shared.get_or_insert_with(|| {
            Arc::new(Shared::new(&catalog.home, &self.config, &self.links, catalog.store.clone()))
        });
        let mut plugins = Vec::new();
        for (id, slot) in &mut self.slots {
            let standing = slot.judge(id, &self.voucher);
            slot.grants.take_if(|grants| !Arc::ptr_eq(&grants.shared, shared) || grants.standing != standing);
            let grants = slot.grants.get_or_insert_with(|| {
                let config = match self.is_all_hidden {
                    true => Arc::new(PluginConfig { enabled: false, ..PluginConfig::default() }),
                    false => self.config.plugin(id),
                };
                Arc::new(Grants::new(id.clone(), config, shared.clone()).limited_by(standing))
            });
            // At start-up, new files appear together, so that none gets a name for being quick to compile.
            let is_held = !self.is_started && !slot.is_recalled;
            let plugin = slot.plugin.clone().filter(|_| !is_held);
            plugins.push(Found {
                id: id.clone(),
                path: slot.path.clone(),
                served: plugin.map(|plugin| Arc::new(Served::new(plugin, grants.clone()))),
                problem: slot.problem.clone(),
                is_loading: slot.loading.is_some() || is_held,
            });
        }
        plugins.extend(self.twins.iter().map(|(id, path)| Found {
            id: id.clone(),
            path: path.clone(),
            served: None,
            problem: Some(format!("{} has the same id as another file; rename one", path.display())),
            is_loading: false,
        }));
        let mut snapshot = Snapshot::new(plugins, self.config.clone());
        snapshot.config_problem = self.config_problem.clone().or(self.voucher.problem.clone());
        snapshot.folder_problem = self.folder_problem.clone();
        snapshot.stamps = self.stamps();
        snapshot.is_started = self.is_started;
        (self.batch_until, self.has_batch) = (Some(Instant::now() + started.elapsed() * BATCH_FACTOR), false);
        snapshot
    }
}

impl Slot {
    fn judge(&mut self, id: &PluginId, voucher: &Voucher) -> Standing {
        let Some(plugin) = &self.plugin else { return Standing::Unknown };
        let is_outgoing = self.loading.is_some() || self.problem.is_some() || self.absent_since.is_some();
        voucher.judge(id, &plugin.description.digest, is_outgoing, &mut self.verdict)
    }

    fn outlasts_absence(&mut self, catalog: &Arc<Catalog>) -> bool {
        let since = self.absent_since.get_or_insert_with(|| {
            let catalog = catalog.clone();
            tokio::spawn(async move {
                tokio::time::sleep(ABSENCE_GRACE).await;
                catalog.rescan();
            });
            Instant::now()
        });
        self.plugin.is_some() && since.elapsed() < ABSENCE_GRACE - Duration::from_millis(5)
    }
}
