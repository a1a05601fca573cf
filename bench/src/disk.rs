//! The benchmark's files, all under `target/`.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("bench/ is in the repository")
}

/// A folder that outlasts the run, so that the next finds its caches warm.
pub fn kept(name: &str) -> Result<PathBuf> {
    let folder = repository().join("target/bench").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// An empty folder.
pub fn scratch(name: &str) -> Result<PathBuf> {
    fs::remove_dir_all(kept(name)?)?;
    kept(name)
}

/// Where `bench/prepare NAME` puts its work.
pub fn guests(name: &str) -> PathBuf {
    repository().join("target/bench-guests").join(name)
}

pub fn prepare(name: &str) -> Result<PathBuf> {
    output(Command::new(repository().join("bench/prepare")).arg(name).stderr(std::io::stderr()))?;
    Ok(guests(name))
}

/// Leaves an equal file alone, since hosts go by its time of change.
pub fn put(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    if fs::read(path).ok().as_deref() != Some(bytes.as_ref()) {
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        fs::write(path, bytes)?;
    }
    Ok(())
}

/// What a command that must succeed prints.
pub fn output(command: &mut Command) -> Result<String> {
    let ran = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    let arguments: Vec<_> = command.get_args().collect();
    ensure!(
        ran.status.success(),
        "{:?} {arguments:?}: {}",
        command.get_program(),
        String::from_utf8_lossy(&ran.stderr)
    );
    Ok(String::from_utf8_lossy(&ran.stdout).trim().into())
}
