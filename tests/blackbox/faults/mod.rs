//! Kills, a machine that runs out of things, peers that hang or vanish, and many hosts on one home.

mod kills;
mod machine;
mod peers;
mod sharing;

use std::path::{Path, PathBuf};

/// The hidden files under `folder` that a write in progress makes.
fn leftovers(folder: &Path) -> Vec<PathBuf> {
    let paths = walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| ["-staged-", ".unpacking"].iter().any(|part| path.to_string_lossy().contains(part))).collect()
}
