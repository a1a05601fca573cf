//! Which plugins there are. Requests read an immutable [`Snapshot`]; a rescan swaps in the next.

mod commands;
mod names;
mod resources;
mod review;
mod scanner;
mod snapshot;
mod template;
mod vouching;

pub use names::{CALL_TOOL, FIND_TOOL, STATUS_TOOL};
pub use resources::qualified_uri;
pub use review::Review;
pub use snapshot::{Found, Offer, Served, Snapshot};

use crate::capability::store::Store;
use crate::config::{Home, watcher};
use crate::model::{Caller, PluginId, limits};
use crate::plugin::{Loader, Plugin, schema::Validator};
use anyhow::Result;
use scanner::Scanner;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::{broadcast, watch};

pub struct Catalog {
    pub home: Home,
    pub store: Arc<Store>,
    loader: Arc<Loader>,
    scanner: Mutex<Scanner>,
    snapshots: watch::Sender<Arc<Snapshot>>,
    /// The snapshot has every change to the config and the lock file from before this.
    checked: Mutex<Option<Instant>>,
    events: broadcast::Sender<Event>,
}

/// What clients may want to hear of.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// A list changed, for everyone or for one caller.
    ListChanged(List, Option<Caller>),
    ResourceUpdated(PluginId, String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum List {
    Tools,
    Resources,
    Prompts,
}

impl Catalog {
    /// Returns at once with the plugins that the cache has. The others follow as they compile.
    pub fn open(home: Home) -> Result<Arc<Self>> {
        let catalog = Arc::new(Self {
            store: Arc::new(Store::new(&home)),
            loader: Loader::new(&home)?,
            scanner: Mutex::default(),
            snapshots: watch::Sender::default(),
            checked: Mutex::default(),
            events: broadcast::Sender::new(256),
            home,
        });
        catalog.rescan();
        if !catalog.snapshot().is_started {
            let catalog = catalog.clone();
            tokio::spawn(async move {
                _ = tokio::time::timeout(limits::FIRST_LIST_WAIT, catalog.loaded()).await;
                catalog.update(Scanner::stop_waiting);
            });
        }
        Ok(catalog)
    }

    /// The same, for a process that is going to make calls.
    pub fn open_for_calls(home: Home) -> Result<Arc<Self>> {
        // The first validator compiles JSON Schema's own schema.
        std::thread::spawn(|| Validator::new(&serde_json::json!({ "type": "object" })).is_ok());
        Self::open(home).inspect(|catalog| catalog.loader.warm_up())
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshots.borrow().clone()
    }

    /// The snapshot, with the config and the lock file as they are this instant: a revoke does not wait for a file event.
    pub fn fresh(self: &Arc<Self>) -> Arc<Snapshot> {
        let (now, snapshot) = (Instant::now(), self.snapshot());
        let snapshot = if scanner::stamps(&self.home) == snapshot.stamps { snapshot } else { self.rescan() };
        *self.checked.lock().unwrap() = Some(now);
        snapshot
    }

    /// The same, as they were at `instant` or later. Calls that arrive together share one look at the files.
    pub fn fresh_since(self: &Arc<Self>, instant: Instant) -> Arc<Snapshot> {
        let is_checked = *self.checked.lock().unwrap() > Some(instant);
        if is_checked { self.snapshot() } else { self.fresh() }
    }

    /// The snapshot, once the first list need wait no longer.
    pub async fn started(self: &Arc<Self>) -> Arc<Snapshot> {
        self.wait_for(|snapshot| snapshot.is_started).await;
        self.fresh()
    }

    /// The snapshot, once no plugin is loading.
    pub async fn loaded(&self) -> Arc<Snapshot> {
        self.wait_for(|snapshot| !snapshot.is_loading()).await
    }

    pub async fn wait_for(&self, condition: impl Fn(&Snapshot) -> bool) -> Arc<Snapshot> {
        self.snapshots
            .subscribe()
            .wait_for(|snapshot| condition(snapshot))
            .await
            .expect("the catalog is the sender")
            .clone()
    }

    /// Keeps the catalog up to date, for as long as the future is polled.
    pub async fn watch(self: Arc<Self>) {
        // A client that is waiting goes first. The first look finds what changed meanwhile.
        tokio::time::sleep(Duration::from_millis(10)).await;
        let own = [self.home.plugins.clone(), self.home.config.clone(), self.home.lock_file()];
        watcher::follow(|| [&own, self.scanner.lock().unwrap().links()].concat(), || _ = self.rescan()).await
    }

    pub fn rescan(self: &Arc<Self>) -> Arc<Snapshot> {
        self.update(|scanner| scanner.scan(self))
    }

    /// Compiles a plugin again, whose cache entry turned out to be damaged.
    pub fn rebuild(self: &Arc<Self>, served: &Served) {
        self.update(|scanner| scanner.rebuild(self, served.id(), &served.plugin));
    }

    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }

    pub fn announce(&self, event: Event) {
        _ = self.events.send(event);
    }

    /// Changes the scanner, and publishes a snapshot if `change` says that there is news.
    fn update(&self, change: impl FnOnce(&mut Scanner) -> bool) -> Arc<Snapshot> {
        let mut scanner = self.scanner.lock().unwrap();
        if change(&mut scanner) {
            let next = Arc::new(scanner.snapshot(self));
            let last = self.snapshots.send_replace(next.clone());
            if last.is_started {
                next.changed_lists(&last).for_each(|list| self.announce(Event::ListChanged(list, None)));
            }
        }
        self.snapshot()
    }

    fn finish_load(self: Arc<Self>, id: &PluginId, attempt: u64, result: Result<Arc<Plugin>>) {
        // The build may be newer than the grants and the lock entry that were last read.
        let finish = |scanner: &mut Scanner| {
            let has_news = scanner.is_stale(&self.home) && scanner.scan(&self);
            has_news | (scanner.finish_load(id, attempt, result) && !scanner.batch(&self))
        };
        if !self.update(finish).is_loading() {
            tokio::task::spawn_blocking(move || self.loader.prune());
        }
    }
}
