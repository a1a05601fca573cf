//! Windows. `unix.rs` says what each item is for.

use super::{Input, Output};
use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::path::{Path, PathBuf};
use std::{env, io};
use tokio::process::Command;

pub const BARE_VARIABLES: &[&str] = &[
    "APPDATA",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERNAME",
    "USERPROFILE",
];

pub const DESKTOP_PATH: Option<&str> = None;

/// std does not give a file's index.
pub fn file_identity(_: &Metadata) -> (u64, i64, i64) {
    Default::default()
}

/// A folder takes its parent's access list, and the user's profile is private.
pub fn private_dir_builder() -> DirBuilder {
    DirBuilder::new()
}

pub fn open_for_locking(folder: &Path) -> io::Result<File> {
    File::create(folder.join(".wasmbay-lock"))
}

pub fn lasting_path(_: &File, name: PathBuf) -> PathBuf {
    name
}

pub async fn output_closed() {
    std::future::pending().await
}

pub fn memory_file() -> Option<File> {
    None
}

pub fn plain_permissions(permissions: Permissions) -> Permissions {
    permissions
}

pub fn running_program() -> io::Result<PathBuf> {
    env::current_exe()
}

pub fn detach(command: &mut Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub fn kill_group(leader: u32) {
    _ = std::process::Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
}

/// Limits take a job object, which std does not offer.
pub fn restrain_process(_memory: u64) -> io::Result<()> {
    Ok(())
}

/// Handles have no such limit.
pub fn raise_open_file_limit() {}

pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}

pub fn open_stdio() -> io::Result<(Input, Output, RestoreStdio)> {
    Ok((Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()), RestoreStdio))
}

pub struct RestoreStdio;

pub type LocalSocket = tokio::net::TcpStream;

pub async fn connect_local(_: &str) -> io::Result<LocalSocket> {
    Err(io::ErrorKind::Unsupported.into())
}
