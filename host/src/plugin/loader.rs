//! From a file to a [`Plugin`], by way of the cache.

use super::{Plugin, format, turns::Turns};
use crate::config::{Home, disk::Stamp};
use crate::model::limits;
use crate::sandbox::{Sandbox, cache::Cache, compiler};
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use tokio::time::sleep;

/// A file this fresh could change again without changing its stamp.
const STAMP_RESOLUTION: Duration = Duration::from_millis(20);
const EARLY_BYTES: u64 = 2 << 20;
/// A smaller file compiles too quickly for its functions to be worth keeping.
const KEEPS_FUNCTIONS_BYTES: usize = 1 << 20;

pub struct Loader {
    sandbox: Arc<Sandbox>,
    cache: Cache,
    turns: Turns,
}

/// A file's bytes, with their cache key.
pub struct Prepared {
    pub wasm: Vec<u8>,
    key: blake3::Hash,
    functions: Option<PathBuf>,
}

impl Loader {
    pub fn new(home: &Home) -> Result<Arc<Self>> {
        let sandbox = Arc::new(Sandbox::new()?);
        Ok(Arc::new(Self { cache: Cache::new(home.cache(), &sandbox), sandbox, turns: Turns::new() }))
    }

    /// Builds on another thread what every first call needs.
    pub fn warm_up(&self) {
        let sandbox = self.sandbox.clone();
        std::thread::spawn(move || _ = sandbox.linker());
    }

    /// The plugin, if the cache knows the file by its stamp. It takes microseconds.
    pub fn recall(&self, path: &Path, stamp: Stamp) -> Option<Arc<Plugin>> {
        self.cached(self.cache.recall(path, stamp)?)
    }

    /// Reads the file, and compiles it unless the cache has its bytes.
    pub async fn load(self: Arc<Self>, path: PathBuf) -> Result<Arc<Plugin>> {
        let stamp = Stamp::of(&path).context("the file cannot be read")?;
        if let Some(reason) = self.cache.recall_failure(&path, stamp)
            && !self.fetch(&path).await.is_ok_and(|prepared| self.cached(prepared.key).is_some())
        {
            bail!("{reason} (found earlier; to try again, save or touch the file)");
        }
        let (loaded, was_slow) = self.turns.take(|| self.load_now(&path)).await;
        if let Some(error) = loaded.as_ref().err().filter(|error| was_slow && error.is::<compiler::Unfit>()) {
            _ = self.cache.remember_failure(&path, stamp, &format!("{error:#}"));
        }
        loaded
    }

    async fn load_now(self: &Arc<Self>, path: &Path) -> Result<Arc<Plugin>> {
        loop {
            let stamp = Stamp::of(path).context("the file cannot be read")?;
            let age = stamp.modified.and_then(|modified| modified.elapsed().ok()).unwrap_or(STAMP_RESOLUTION);
            let unsettled = STAMP_RESOLUTION.saturating_sub(age);
            let settled = sleep(unsettled);
            // A small file is compiled while its stamp settles, and then read again. A large one may still be growing.
            let is_early = !unsettled.is_zero() && stamp.len <= EARLY_BYTES;
            if !is_early && !unsettled.is_zero() {
                sleep(unsettled).await;
            }
            let prepared = self.fetch(path).await;
            let key = prepared.as_ref().ok().map(|prepared| prepared.key);
            let plugin = async { self.cached_or_compiled(&prepared?).await }.await;
            if is_early {
                settled.await;
            }
            let is_current = !is_early || self.fetch(path).await.ok().map(|prepared| prepared.key) == key;
            if let Ok(plugin) = &plugin {
                self.cache.remember(path, Stamp::of(path).ok().filter(|now| is_current && *now == stamp), plugin.key);
            }
            if is_current {
                return plugin;
            }
        }
    }

    async fn fetch(self: &Arc<Self>, path: &Path) -> Result<Prepared> {
        let (loader, path) = (self.clone(), path.to_owned());
        tokio::task::spawn_blocking(move || loader.prepare_for(&path, Self::read(&path)?)).await?
    }

    pub fn read(path: &Path) -> Result<Vec<u8>> {
        let metadata = fs::metadata(path).context("the file cannot be read")?;
        ensure!(metadata.is_file(), "it is not a regular file");
        let limit = limits::PLUGIN_FILE_BYTES;
        ensure!(metadata.len() <= limit, "the file is larger than the limit of {}", bytesize::ByteSize(limit));
        let mut wasm = Vec::with_capacity(metadata.len() as usize);
        File::open(path).and_then(|file| file.take(limit).read_to_end(&mut wasm)).context("the file cannot be read")?;
        Ok(wasm)
    }

    pub fn prepare(&self, wasm: Vec<u8>) -> Result<Prepared> {
        format::check(&wasm)?;
        Ok(Prepared { key: self.cache.key(&wasm), wasm, functions: None })
    }

    /// For a build that succeeds the one at `path`, whose compiled functions it may reuse.
    pub fn prepare_for(&self, path: &Path, wasm: Vec<u8>) -> Result<Prepared> {
        let functions = (wasm.len() >= KEEPS_FUNCTIONS_BYTES).then(|| self.cache.functions_path(path));
        Ok(Prepared { functions, ..self.prepare(wasm)? })
    }

    /// For bytes that are not in the plugins directory.
    pub async fn compile(&self, prepared: &Prepared) -> Result<Arc<Plugin>> {
        self.cached_or_compiled(prepared).await.inspect(|_| self.prune())
    }

    async fn cached_or_compiled(&self, Prepared { wasm, key, functions }: &Prepared) -> Result<Arc<Plugin>> {
        if let Some(plugin) = self.cached(*key) {
            return Ok(plugin);
        }
        let entry = self
            .cache
            .create(*key, |file| compiler::compile(self.sandbox.layout, wasm, functions.as_deref(), file))
            .await?;
        Plugin::new(*key, entry, self.sandbox.clone())
    }

    /// Makes the next load compile the plugin again.
    pub fn discard(&self, plugin: &Plugin) {
        self.cache.discard(plugin.key);
    }

    pub fn prune(&self) {
        self.cache.prune();
    }

    fn cached(&self, key: blake3::Hash) -> Option<Arc<Plugin>> {
        Plugin::new(key, self.cache.open(key).ok()?, self.sandbox.clone()).ok()
    }
}
