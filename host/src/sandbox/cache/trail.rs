//! `.ref` files. Each says which entry a plugin's file led to, so that an unchanged one is not even read.

use super::Cache;
use crate::config::disk::{self, Stamp};
use blake3::Hash;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// Room for the longest path.
const FILE_BYTES: usize = 8 << 10;

pub(super) struct Trail {
    pub key: Hash,
    /// The build before it, which is kept for a change that is undone.
    previous: Hash,
    stamp: String,
    pub source: PathBuf,
}

impl Cache {
    /// The key that the file had when it last had this stamp.
    pub fn recall(&self, source: &Path, stamp: Stamp) -> Option<Hash> {
        Trail::read(&self.trail_path(source)).filter(|trail| trail.stamp == stamp.to_string()).map(|trail| trail.key)
    }

    /// `stamp` is `None` if the file has changed again. The build before the last is left to the next pruning.
    pub fn remember(&self, source: &Path, stamp: Option<Stamp>, key: Hash) {
        let path = self.trail_path(source);
        let [last, older] = Trail::read(&path).map_or([key; 2], |trail| [trail.key, trail.previous]);
        let previous = if last == key { older } else { last };
        if ![key, previous].contains(&older) {
            _ = File::options().write(true).open(self.entry_path(older)).and_then(|it| it.set_modified(UNIX_EPOCH));
        }
        let stamp = stamp.map(|stamp| stamp.to_string()).unwrap_or_default();
        _ = disk::replace_unsynced(&path, format!("{key}\n{previous}\n{stamp}\n{}", source.display()).as_bytes());
    }

    /// By the file's name, so that a project's builds and the installed plugin share it.
    pub fn functions_path(&self, source: &Path) -> PathBuf {
        self.path(self.key(source.file_name().unwrap_or_default().as_encoded_bytes()), "functions")
    }

    fn trail_path(&self, source: &Path) -> PathBuf {
        self.path(self.key(source.as_os_str().as_encoded_bytes()), "ref")
    }
}

impl Trail {
    pub fn read(path: &Path) -> Option<Self> {
        let mut bytes = [0; FILE_BYTES];
        let length = File::open(path).and_then(|mut file| file.read(&mut bytes)).ok()?;
        let mut lines = str::from_utf8(&bytes[..length]).ok()?.splitn(4, '\n');
        let [key, previous, stamp, source] = [lines.next()?, lines.next()?, lines.next()?, lines.next()?];
        Some(Self {
            key: key.parse().ok()?,
            previous: previous.parse().ok()?,
            stamp: stamp.into(),
            source: source.into(),
        })
    }
}
