//! Why a file failed after a long build, so that each start does not spend that time again.

use super::{Cache, DAY};
use crate::config::disk::{self, Stamp, age};
use std::path::{Path, PathBuf};
use std::{fs, io};

impl Cache {
    /// It holds for a day, since a busy machine may have been the cause.
    pub fn recall_failure(&self, source: &Path, stamp: Stamp) -> Option<String> {
        let path = self.failure_path(source, stamp);
        fs::metadata(&path).ok().filter(|metadata| age(metadata) < DAY).and_then(|_| fs::read_to_string(path).ok())
    }

    pub fn remember_failure(&self, source: &Path, stamp: Stamp, reason: &str) -> io::Result<()> {
        disk::replace_unsynced(&self.failure_path(source, stamp), reason.as_bytes())
    }

    fn failure_path(&self, source: &Path, stamp: Stamp) -> PathBuf {
        self.path(self.key(format!("{source:?} {stamp:?}").as_bytes()), "failed")
    }
}
