//! Read and write grants by folder.
//!
//! wasmtime confines a guest to the folders that it is handed. This module decides which those are.

mod boundaries;
mod guest_path;
mod operations;
mod pin;
#[cfg(any(test, fuzzing))]
pub mod property;

pub use boundaries::Boundaries;
pub use guest_path::{from_guest, to_guest};

use super::{Access, Remedy};
use crate::config::{expand_path, real_path};
use crate::model::{Failure, FailureKind};
use std::fs::File;
use std::path::{Path, PathBuf};

/// A granted folder that is there and safe to hand out.
#[derive(Debug, Clone)]
pub struct Folder {
    /// As the config names it.
    pub path: PathBuf,
    /// With its links resolved.
    pub real: PathBuf,
    pub writable: bool,
}

impl Folder {
    pub fn open(&self) -> std::io::Result<File> {
        pin::open_without_links(&self.real)
    }
}

impl Access {
    /// The grants, with each one's real path or the reason why it cannot be used now.
    fn grants_by_folder(&self) -> impl Iterator<Item = (&PathBuf, bool, Result<PathBuf, String>)> {
        let config = &self.grants.config;
        let admit = move |folder: &Path, writable| self.grants.shared.boundaries.admit(folder, writable);
        let writes: Vec<_> = config.write.iter().map(|folder| (folder, true, admit(folder, true))).collect();
        // A guest picks the longest matching folder, so a read grant would mask the write grant around it.
        let is_needed =
            |folder: &&PathBuf| !writes.iter().any(|(outer, _, real)| real.is_ok() && folder.starts_with(outer));
        let reads: Vec<_> = config.read.iter().filter(is_needed).collect();
        reads.into_iter().map(move |folder| (folder, false, admit(folder, false))).chain(writes)
    }

    pub fn folders(&self) -> Vec<Folder> {
        let usable = |(path, writable, real): (&PathBuf, _, Result<_, _>)| {
            Some(Folder { path: path.clone(), real: real.ok()?, writable })
        };
        self.grants_by_folder().filter_map(usable).collect()
    }

    /// The path that the guest opens for one that a user wrote.
    pub fn resolve_path(&self, folders: &[Folder], typed: &str, write: bool) -> Result<PathBuf, Failure> {
        let typed = Path::new(typed);
        let base = if typed.has_root() || typed.starts_with("~") {
            Path::new("/")
        } else {
            self.only_folder(folders, typed, write)?
        };
        let path = expand_path(typed, base);
        let granted = |path: &Path, write: bool| {
            let mut candidates = folders.iter().filter(|folder| folder.writable || !write);
            candidates.find_map(|folder| Some(folder.path.join(path.strip_prefix(&folder.real).ok()?)))
        };
        // Links are looked at only from inside a grant, so that a plugin learns nothing of the rest.
        let starts_inside =
            folders.iter().any(|folder| path.starts_with(&folder.path) || path.starts_with(&folder.real));
        let real = real_path(&path);
        if let Some(inside) = granted(&real, write).filter(|_| starts_inside) {
            return Ok(inside);
        }
        let (verb, flag) = if write { ("write", "--write") } else { ("read", "--read") };
        let leaves = starts_inside && granted(&real, false).is_none();
        let action = format!(
            "{verb} {}{}",
            path.display(),
            if leaves { ", which a link leads out of the granted folders" } else { "" }
        );
        let broken_grant =
            self.grants_by_folder().find_map(|(folder, _, real)| real.err().filter(|_| path.starts_with(folder)));
        let wanted = if leaves { &real } else { &path };
        let folder = wanted.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(wanted);
        let remedy = match broken_grant.map_or_else(|| self.grants.shared.boundaries.admit(folder, write), Err) {
            Ok(_) => Remedy::grant(flag, folder.display()),
            Err(reason) => Remedy::Other(reason),
        };
        Err(self.deny("files", action, remedy))
    }

    /// Where a relative path starts. A folder inside another one does not count as a second.
    fn only_folder<'a>(&self, folders: &'a [Folder], typed: &Path, write: bool) -> Result<&'a Path, Failure> {
        let is_outermost =
            |path: &&Path| !folders.iter().any(|other| other.path != *path && path.starts_with(&other.path));
        let mut outermost: Vec<_> = folders.iter().map(|folder| folder.path.as_path()).filter(is_outermost).collect();
        outermost.dedup();
        match outermost[..] {
            [only] => Ok(only),
            [] => {
                let action =
                    format!("{} {}, as it has no folder", if write { "write" } else { "read" }, typed.display());
                let broken_grant = self.grants_by_folder().find_map(|(_, _, real)| real.err());
                Err(self.deny("files", action, broken_grant.map_or(Remedy::Grant(Vec::new()), Remedy::Other)))
            }
            _ => {
                let choices: Vec<_> = outermost.iter().map(|folder| folder.display().to_string()).collect();
                Err(FailureKind::InvalidArguments.because(format!(
                    "`{}` is relative, and several folders are granted. Give a full path in one of: {}.",
                    typed.display(),
                    choices.join(", ")
                )))
            }
        }
    }
}
