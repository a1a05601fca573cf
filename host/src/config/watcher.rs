//! File events. One only triggers a look at the files, which finds out what changed.

use super::real_path;
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::{sync::Notify, time::Instant};

/// Lets the events of one small copy pass.
const SETTLE: Duration = Duration::from_millis(1);
/// The least time between two looks, while events keep coming.
const PACE: Duration = Duration::from_millis(15);
/// Where events are not to be had.
const POLL: Duration = Duration::from_millis(500);

/// Calls `look` now, and whenever one of the paths, or a file directly in one, may have changed.
pub async fn follow(paths: impl Fn() -> Vec<PathBuf>, look: impl Fn()) {
    let paths = || Vec::from_iter(paths().into_iter().flat_map(|path| [real_path(&path), path]));
    let changed = Arc::new(Notify::new());
    let interests = Arc::new(Mutex::new(Vec::<PathBuf>::new()));
    let mut watcher = {
        let (changed, interests) = (changed.clone(), interests.clone());
        let on_event = move |event: notify::Result<Event>| {
            let interests = interests.lock().unwrap();
            let matters =
                |path: &PathBuf| interests.iter().any(|it| it.starts_with(path) || Some(it.as_path()) == path.parent());
            if event.ok().is_none_or(|event| event.need_rescan() || event.paths.iter().any(matters)) {
                changed.notify_one();
            }
        };
        // Opens are masked, or each look would trigger the next.
        RecommendedWatcher::new(on_event, Config::default().with_event_kinds(EventKindMask::CORE)).ok()
    };
    let (mut watched, mut had_events) = (BTreeSet::new(), true);
    loop {
        let current = paths();
        interests.lock().unwrap().clone_from(&current);
        let has_events = watcher.as_mut().is_some_and(|watcher| rewatch(watcher, &mut watched, &current));
        look();
        if paths() != current {
            continue;
        }
        let earliest = Instant::now() + if has_events { PACE } else { POLL };
        if has_events {
            changed.notified().await;
        } else if had_events {
            tracing::info!("the system gives no file events, so changes are looked for every {POLL:?}");
        }
        had_events = has_events;
        tokio::time::sleep_until(earliest.max(Instant::now() + SETTLE)).await;
    }
}

/// Watches each path that is a folder, and the nearest folder above it, which sees it come and go.
/// A folder that was deleted and made again needs a new watch, so all are set every time.
fn rewatch(watcher: &mut RecommendedWatcher, watched: &mut BTreeSet<PathBuf>, paths: &[PathBuf]) -> bool {
    let around = |path: &PathBuf| {
        let above = path.ancestors().skip(1).find(|ancestor| ancestor.is_dir());
        [path.is_dir().then_some(path.as_path()), above].map(|folder| folder.map(Path::to_path_buf))
    };
    let folders: BTreeSet<_> = paths.iter().flat_map(around).flatten().collect();
    watched.difference(&folders).for_each(|folder| _ = watcher.unwatch(folder));
    *watched = folders;
    watched.iter().filter(|folder| watcher.watch(folder, RecursiveMode::NonRecursive).is_err()).count() == 0
}
