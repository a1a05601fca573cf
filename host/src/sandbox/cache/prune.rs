//! Keeping the cache small.

use super::{Cache, DAY, trail::Trail};
use crate::config::disk::{self, age};
use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What no plugin's file leads to is kept up to this size, the newest first.
const UNUSED_BYTES: u64 = 256 << 20;
/// For everything that no host has open.
const MAX_AGE: Duration = DAY.saturating_mul(30);
/// A plugin's file may be missing only while it is rebuilt.
const TRAIL_GRACE: Duration = Duration::from_secs(60);

impl Cache {
    pub fn prune(&self) {
        disk::remove_abandoned(&self.folder);
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = files.filter_map(|file| Some((file.path(), file.metadata().ok()?))).collect();
        files.sort_by_cached_key(|(_, metadata)| age(metadata));

        let mut wanted = HashSet::new();
        for (path, metadata) in files.iter().filter(|(path, _)| is_one_of(path, &["ref"])) {
            let entry = Trail::read(path).filter(|trail| trail.source.exists()).map(|trail| self.entry_path(trail.key));
            match entry.filter(|entry| entry.exists()) {
                Some(entry) => _ = wanted.insert(entry),
                None if age(metadata) > TRAIL_GRACE => _ = fs::remove_file(path),
                None => {}
            }
        }
        let is_outdated = |(path, metadata): &&(PathBuf, _)| is_one_of(path, &["failed"]) && age(metadata) > DAY;
        files.iter().filter(is_outdated).for_each(|(path, _)| _ = fs::remove_file(path));
        let mut unused_bytes = 0;
        for (path, metadata) in files.iter().filter(|(path, _)| is_one_of(path, &["cwasm", "functions"])) {
            let is_unused = !wanted.contains(path);
            unused_bytes += if is_unused { metadata.len() } else { 0 };
            let is_stale = age(metadata) > MAX_AGE || is_unused && unused_bytes > UNUSED_BYTES;
            if is_stale && File::open(path).is_ok_and(|file| !disk::is_held(&file)) {
                _ = fs::remove_file(path);
            }
        }
    }
}

fn is_one_of(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| path.extension() == Some(extension.as_ref()))
}
