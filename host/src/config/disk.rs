//! Writing files so that a crash or another host never sees half of one.

use crate::platform;
use anyhow::{Context, Result};
use std::fmt;
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use tempfile::NamedTempFile;

const STAGED: &str = ".wasmbay-staged-";
/// Longer than any write takes. It counts where locks do not tell.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// What changes whenever a file does. It follows links.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    pub len: u64,
    pub modified: Option<SystemTime>,
    /// The inode and its change time, which `cp -p` and `mv` cannot forge.
    identity: (u64, i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        fs::metadata(path).map(|metadata| Self::from(&metadata))
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        Self { len: metadata.len(), modified: metadata.modified().ok(), identity: platform::file_identity(metadata) }
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let modified = self.modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        write!(out, "{} {} {:?}", self.len, modified.as_nanos(), self.identity)
    }
}

/// The time since a file was modified.
pub fn age(metadata: &Metadata) -> Duration {
    metadata.modified().ok().and_then(|modified| modified.elapsed().ok()).unwrap_or_default()
}

/// Creates a folder and its parents, for this user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    platform::private_dir_builder().recursive(true).create(path)
}

/// A hidden, private file in `folder`, from where a rename cannot cross file systems.
pub fn stage_in(folder: &Path) -> io::Result<NamedTempFile> {
    stage_as(folder, &random_hex()[..16])
}

/// The same under a name that only one process at a time gets. The file is locked while its writer lives.
pub fn stage_as(folder: &Path, name: &str) -> io::Result<NamedTempFile> {
    create_private_dir(folder)?;
    let name = format!("{STAGED}{name}");
    remove_if_abandoned(&folder.join(&name));
    loop {
        let mut staged = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempfile_in(folder)?;
        // On Windows a lock would keep the compiler from writing.
        if platform::IS_WINDOWS || staged.as_file().lock().is_err() || is_at(staged.as_file(), staged.path()) {
            return Ok(staged);
        }
        // Before it was locked, another process took it for abandoned.
        staged.disable_cleanup(true);
    }
}

/// Deletes the files that a killed process had staged in `folder`.
pub fn remove_abandoned(folder: &Path) {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let staged = files.filter(|file| file.file_name().as_encoded_bytes().starts_with(STAGED.as_bytes()));
    staged.for_each(|file| remove_if_abandoned(&file.path()));
}

fn remove_if_abandoned(path: &Path) {
    let Ok(file) = File::open(path) else { return };
    let is_abandoned = match file.try_lock() {
        Ok(()) if !platform::IS_WINDOWS => is_at(&file, path),
        Err(TryLockError::WouldBlock) => false,
        _ => file.metadata().is_ok_and(|metadata| age(&metadata) > ABANDONED_AFTER),
    };
    if is_abandoned {
        _ = fs::remove_file(path);
    }
}

fn is_at(file: &File, path: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| Stamp::of(path).is_ok_and(|stamp| stamp == Stamp::from(&metadata)))
}

/// Whether some process has a lock on the file.
pub fn is_held(file: &File) -> bool {
    matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

/// Replaces a file at once, without waiting for the disk: for what can be made again.
pub fn replace_unsynced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut staged = stage_in(path.parent().unwrap_or(path))?;
    staged.write_all(bytes)?;
    Ok(staged.persist(path).map(drop)?)
}

/// Replaces the directory entry `path`, link or not, with a durable file.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    commit(stage(path, bytes)?, path)
}

/// A durable file that only has to be renamed to `path`.
pub fn stage(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let stage = || -> io::Result<NamedTempFile> {
        let folder = path.parent().unwrap_or(path);
        remove_abandoned(folder);
        let mut staged = stage_in(folder)?;
        if let Ok(old) = fs::metadata(path) {
            staged.as_file().set_permissions(old.permissions())?;
        }
        staged.write_all(bytes)?;
        staged.as_file().sync_all()?;
        Ok(staged)
    };
    stage().with_context(|| cannot_write(path))
}

/// Renames a staged file, so that not even a power cut undoes it.
pub fn commit(staged: NamedTempFile, path: &Path) -> Result<()> {
    staged.persist(path).map_err(|failed| failed.error).with_context(|| cannot_write(path))?;
    // Not every system can sync a folder.
    _ = File::open(path.parent().unwrap_or(path)).and_then(|folder| folder.sync_all());
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Rewrites a text file, through a link and with its permissions, while no other process does.
/// A missing file counts as empty. Returns whether the text changed.
pub fn rewrite(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<bool> {
    let path = super::real_path(path);
    let folder = path.parent().unwrap_or(&path);
    let _lock = lock(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    let old = read_text(&path)?;
    let new = change(&old)?;
    if new != old {
        replace(&path, new.as_bytes())?;
    }
    Ok(new != old)
}

/// A missing file counts as empty.
pub fn read_text(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            anyhow::bail!("{} is not UTF-8 text; save it as UTF-8", path.display())
        }
        text => text.with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Excludes other wasmbay processes from `folder` until the handle is dropped.
pub fn lock(folder: &Path) -> io::Result<File> {
    create_private_dir(folder)?;
    let handle = platform::open_for_locking(folder)?;
    handle.lock()?;
    Ok(handle)
}

/// A private one-line file, which the first host to need it creates.
pub fn read_or_create(path: &Path, create: impl FnOnce() -> String) -> Result<String> {
    if read_text(path)?.trim().is_empty() {
        rewrite(path, |old| Ok(if old.trim().is_empty() { create() + "\n" } else { old.into() }))?;
    }
    Ok(read_text(path)?.trim().into())
}

/// 256 secure random bits.
pub fn random_hex() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has randomness");
    blake3::Hash::from_bytes(bytes).to_string()
}
