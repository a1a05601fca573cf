//! Linux and macOS.

use super::{IS_LINUX, IS_MACOS, Input, Output};
use rustix::fs::{FileType, fstat};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, setrlimit};
use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{env, io};
use tokio::io::{Interest, unix::AsyncFd};
use tokio::net::{UnixStream, unix::pipe};
use tokio::process::Command;
use tokio::signal::unix::{SignalKind, signal};

/// The variables that a client hands to its servers, however it was started.
pub const BARE_VARIABLES: &[&str] = &["HOME", "LOGNAME", "SHELL", "USER"];

/// The `PATH` of a program that was started from the desktop, if it is not the shell's.
pub const DESKTOP_PATH: Option<&str> =
    Some(if IS_MACOS { "/usr/bin:/bin:/usr/sbin:/sbin" } else { "/usr/local/bin:/usr/bin:/bin" });

/// The inode and its change time.
pub fn file_identity(metadata: &Metadata) -> (u64, i64, i64) {
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

/// Makes folders for this user alone.
pub fn private_dir_builder() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.mode(0o700);
    builder
}

/// The file whose lock stands for the folder's.
pub fn open_for_locking(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// A path that leads to the open file even after its name is deleted or reused.
pub fn lasting_path(file: &File, _name: PathBuf) -> PathBuf {
    format!("/dev/fd/{}", file.as_raw_fd()).into()
}

/// A file that needs no disk, where the system has such.
pub fn memory_file() -> Option<File> {
    #[cfg(target_os = "linux")]
    return rustix::fs::memfd_create("wasmbay", rustix::fs::MemfdFlags::CLOEXEC).ok().map(File::from);
    #[cfg(not(target_os = "linux"))]
    None
}

/// Drops the set-id and sticky bits.
pub fn plain_permissions(permissions: Permissions) -> Permissions {
    Permissions::from_mode(permissions.mode() & 0o777)
}

/// On Linux this stays the running program, even after an upgrade has replaced the file.
pub fn running_program() -> io::Result<PathBuf> {
    if IS_LINUX { Ok("/proc/self/exe".into()) } else { env::current_exe() }
}

/// Has the program lead a process group, so that what stops this one does not stop it.
pub fn detach(command: &mut Command) {
    command.process_group(0);
}

/// Kills a program that was started with [`detach`], and those that it started.
pub fn kill_group(leader: u32) {
    if let Some(group) = Pid::from_raw(leader as i32) {
        _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
}

/// Limits this process's memory, and lowers its priority.
pub fn restrain_process(memory: u64) -> io::Result<()> {
    let bytes = getrlimit(Resource::Data).current.unwrap_or(u64::MAX).min(memory);
    let limited = setrlimit(Resource::Data, Rlimit { current: Some(bytes), maximum: Some(bytes) });
    _ = rustix::process::nice(5);
    // macOS counts reserved address space, and refuses a limit below what is reserved already.
    if IS_MACOS { Ok(()) } else { Ok(limited?) }
}

/// To be called before any thread starts.
pub fn raise_open_file_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    // macOS refuses more than 10,240 where its maximum is unlimited.
    let wanted = maximum.map_or(10_240, |maximum| maximum.min(1 << 17));
    _ = setrlimit(Resource::Nofile, Rlimit { current: current.map(|current| current.max(wanted)), maximum });
    // Once there are threads, Linux stalls for milliseconds each time it doubles the table of descriptors.
    _ = rustix::io::fcntl_dupfd_cloexec(io::stderr(), 1023);
}

/// Listens from this moment on, before the future is first polled.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Standard input and output on tokio's reactor, which saves two thread hops for each message.
/// Node hands its children sockets, and others pipes. A file or a terminal takes tokio's own way.
pub fn open_stdio() -> io::Result<(Input, Output, RestoreStdio)> {
    let socket = |descriptor: OwnedFd| {
        rustix::io::ioctl_fionbio(&descriptor, true)?;
        UnixStream::from_std(descriptor.into())
    };
    let (input, output) = (io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?);
    let input: Input = match FileType::from_raw_mode(fstat(&input)?.st_mode) {
        FileType::Fifo => Box::new(pipe::Receiver::from_owned_fd(input)?),
        FileType::Socket => Box::new(socket(input)?),
        _ => Box::new(tokio::io::stdin()),
    };
    let output: Output = match FileType::from_raw_mode(fstat(&output)?.st_mode) {
        FileType::Fifo => Box::new(pipe::Sender::from_owned_fd(output)?),
        FileType::Socket => Box::new(socket(output)?),
        _ => Box::new(tokio::io::stdout()),
    };
    Ok((input, output, RestoreStdio))
}

/// Ends when nobody can read standard output any more.
pub async fn output_closed() {
    let closed = async {
        let output = io::stdout().as_fd().try_clone_to_owned()?;
        // SAFETY: an `OwnedFd` stays open, and the same, for as long as it is owned.
        let output = unsafe { AsyncFd::register_with_interest(output, Interest::WRITABLE) }?;
        loop {
            let mut state = output.writable().await?;
            if state.ready().is_write_closed() {
                return io::Result::Ok(());
            }
            state.clear_ready();
        }
    };
    // A file cannot be watched, and has no reader to lose.
    if closed.await.is_err() {
        std::future::pending().await
    }
}

/// Makes the streams blocking again when dropped, since a shell may share them.
pub struct RestoreStdio;

impl Drop for RestoreStdio {
    fn drop(&mut self) {
        _ = rustix::io::ioctl_fionbio(io::stdin(), false);
        _ = rustix::io::ioctl_fionbio(io::stdout(), false);
    }
}

pub type LocalSocket = UnixStream;

/// Connects to a Unix socket.
pub async fn connect_local(path: &str) -> io::Result<LocalSocket> {
    UnixStream::connect(path).await
}
