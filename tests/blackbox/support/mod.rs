mod bay;
mod builds;
mod client;
pub mod databases;
pub mod handmade;
mod http;
pub mod registry;
mod upstream;
mod wire;

pub use bay::{Bay, Ran, plugin_file};
pub use builds::Build;
pub use client::{Client, MODERN, modern_call, modern_meta};
pub use http::{HttpClient, HttpHost, HttpReply};
pub use serde_json::{Value, json};
pub use upstream::{Answer, Upstream};

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long a test waits for what should happen, on a machine that may be busy.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().into()
}

/// The binary under test, which `WASMBAY` can name.
pub fn binary() -> PathBuf {
    std::env::var_os("WASMBAY").unwrap_or(env!("CARGO_BIN_EXE_wasmbay").into()).into()
}

/// The share of a full size that `tests/soak` asks for. `None` in an ordinary run.
pub fn scaled(full: usize) -> Option<usize> {
    Some(full * std::env::var("SOAK_PERCENT").ok()?.parse::<usize>().unwrap() / 100)
}

/// `PATH` with what `tests/setup.sh` installed.
pub fn tool_path() -> String {
    let tools = repository().join("target/tools");
    format!("{0}/conda/bin:{0}/python/bin:{1}:/usr/sbin", tools.display(), std::env::var("PATH").unwrap())
}

#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub trait Text {
    /// Asserts that the text contains `part`.
    fn has(&self, part: &str) -> &str;
    fn lacks(&self, part: &str) -> &str;
}

impl Text for str {
    #[track_caller]
    fn has(&self, part: &str) -> &str {
        assert!(self.contains(part), "expected {part:?} in: {self}");
        self
    }

    #[track_caller]
    fn lacks(&self, part: &str) -> &str {
        assert!(!self.contains(part), "expected no {part:?} in: {self}");
        self
    }
}
