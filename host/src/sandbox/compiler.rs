//! Compiling in a child process: it can be killed at the limit, and its memory goes back to the system.
//!
//! The child reads the length and the bytes of a plugin from standard input, and writes a cache
//! entry to standard output, or the reason why not to standard error.

use super::Layout;
use crate::model::{limits, text};
use crate::platform;
use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::Stdio;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, Command};

/// The hidden subcommand that the child runs.
pub const SUBCOMMAND: &str = "compile-worker";

/// A failure that lies in the file, and not in the machine.
#[derive(Debug)]
pub struct Unfit(String);

impl std::fmt::Display for Unfit {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// How the child's reason starts if the disk is at fault.
pub const UNWRITABLE: &str = "cannot write its compiled code";

/// `functions` is the file for this plugin's [`Functions`](super::Functions).
pub async fn compile(layout: Layout, wasm: &[u8], functions: Option<&Path>, entry: File) -> Result<()> {
    let mut command = Command::new(platform::running_program()?);
    command.args([SUBCOMMAND, layout.to_possible_value().expect("no layout is skipped").get_name()]).args(functions);
    command.env_remove("RUST_BACKTRACE").stdin(Stdio::piped()).stdout(entry).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().context("cannot start the compiler")?;
    let finished = async {
        let _input = send(&mut child, wasm).await;
        child.wait_with_output().await
    };
    let Ok(output) = tokio::time::timeout(limits::COMPILE_TIME, finished).await else {
        bail!(Unfit(format!(
            "compiling it took longer than the limit of {}",
            humantime::format_duration(limits::COMPILE_TIME)
        )));
    };
    let output = output?;
    let reason = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(0) => Ok(()),
        Some(1) if reason.starts_with(UNWRITABLE) => bail!("{}", reason.trim()),
        Some(1) => bail!(Unfit(text::clip(reason.trim(), 2000).into())),
        _ if reason.contains("memory allocation") || reason.contains("out of memory") => {
            bail!(Unfit(format!(
                "compiling it took more memory than the limit of {}",
                bytesize::ByteSize(limits::COMPILE_MEMORY)
            )))
        }
        _ => bail!("the compiler stopped ({}) {}", output.status, text::clip(reason.trim(), 500)),
    }
}

/// Gives a child its work. It runs for as long as the pipe that is returned stays open.
pub async fn send(child: &mut Child, bytes: &[u8]) -> ChildStdin {
    let mut input = child.stdin.take().expect("piped");
    // If the child stops early, its status says why.
    _ = input.write_u64(bytes.len() as u64).await;
    _ = input.write_all(bytes).await;
    input
}

/// In a child: limits the process, reads its work, and exits whenever the parent does.
pub fn receive(memory: u64) -> Result<Vec<u8>> {
    // Calls in progress come first.
    platform::restrain_process(memory)?;
    let mut length = [0; 8];
    io::stdin().read_exact(&mut length)?;
    let mut wasm = vec![0; u64::from_be_bytes(length) as usize];
    io::stdin().read_exact(&mut wasm)?;
    std::thread::spawn(|| {
        _ = io::stdin().read(&mut [0]);
        std::process::exit(2);
    });
    Ok(wasm)
}
