//! A size-bounded log of calls and denials, without argument values. A call only queues its entry.

use super::{Target, metrics::Metrics};
use crate::capability::Access;
use crate::config::{Home, disk};
use crate::model::{Caller, Outcome, PluginId, Reply, Stop, text};
use serde::{Deserialize, Serialize};
use std::fs::{self, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

/// Of each of the two files: the current one, and the one before it.
const FILE_BYTES: u64 = 4 << 20;
const FLUSH_AFTER: Duration = Duration::from_millis(100);
/// Entries past this are lost while the disk hangs.
const QUEUED_ENTRIES: usize = 100_000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Milliseconds since 1970.
    pub time: u64,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub caller: Arc<str>,
    pub plugin: Option<PluginId>,
    /// The tool's or prompt's name, or the resource's template.
    pub tool: String,
    pub outcome: std::borrow::Cow<'static, str>,
    pub micros: u64,
    /// The capabilities that were refused. What was asked of them may come from an argument.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub denied: Vec<String>,
}

pub struct Audit {
    pub metrics: Metrics,
    folder: PathBuf,
    queue: Mutex<Vec<Entry>>,
    writing: Mutex<()>,
}

/// A call in progress. It is logged when dropped, as cancelled unless it finished.
pub struct Record<'a> {
    audit: &'a Arc<Audit>,
    started: Instant,
    entry: Option<Entry>,
    /// Set once the call runs, for its denials.
    pub access: Option<Arc<Access>>,
}

impl Audit {
    pub fn new(home: &Home) -> Arc<Self> {
        Arc::new(Self {
            metrics: Metrics::default(),
            folder: home.data(),
            queue: Mutex::default(),
            writing: Mutex::default(),
        })
    }

    pub(super) fn begin(self: &Arc<Self>, target: &Target, caller: &Caller) -> Record<'_> {
        let tool = match target {
            Target::Tool(name) | Target::Prompt(name) | Target::Completion { name, .. } => text::clip(name, 100).into(),
            // A URI holds a template's arguments.
            Target::Resource(_) => "(resource)".into(),
        };
        let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        let entry = Entry {
            time,
            caller: caller.name.clone(),
            plugin: None,
            tool,
            outcome: "cancelled".into(),
            micros: 0,
            denied: Vec::new(),
        };
        self.metrics.begin();
        Record { audit: self, started: Instant::now(), entry: Some(entry), access: None }
    }

    /// Writes what is queued. It blocks.
    pub fn flush(&self) {
        let _in_order = self.writing.lock().unwrap();
        let entries = std::mem::take(&mut *self.queue.lock().unwrap());
        if !entries.is_empty()
            && let Err(error) = self.append(&entries)
        {
            static WARNING: std::sync::Once = std::sync::Once::new();
            WARNING.call_once(|| tracing::warn!("cannot write the audit log in {}: {error}", self.folder.display()));
        }
    }

    /// Oldest first.
    pub fn read(&self) -> Vec<Entry> {
        let bytes = self.files().map(|file| fs::read(file).unwrap_or_default());
        let lines = bytes.iter().flat_map(|bytes| bytes.split(|&byte| byte == b'\n'));
        lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    fn files(&self) -> [PathBuf; 2] {
        ["audit.old.jsonl", "audit.jsonl"].map(|name| self.folder.join(name))
    }

    fn append(&self, entries: &[Entry]) -> io::Result<()> {
        let mut lines = Vec::new();
        for entry in entries {
            serde_json::to_writer(&mut lines, entry)?;
            lines.push(b'\n');
        }
        let [old, current] = self.files();
        let _other_hosts = disk::lock(&self.folder)?;
        if fs::metadata(&current).is_ok_and(|file| file.len() + lines.len() as u64 > FILE_BYTES) {
            fs::rename(&current, old)?;
        }
        let mut file = OpenOptions::new().create(true).read(true).append(true).open(current)?;
        // A kill or a full disk may have cut the last line short.
        let mut last = *b"\n";
        _ = file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
        if last != *b"\n" {
            lines.insert(0, b'\n');
        }
        file.write_all(&lines)
    }

    fn push(self: &Arc<Self>, entry: Entry) {
        let mut queue = self.queue.lock().unwrap();
        if queue.is_empty()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let audit = self.clone();
            runtime.spawn(async move {
                tokio::time::sleep(FLUSH_AFTER).await;
                tokio::task::spawn_blocking(move || audit.flush());
            });
        }
        if queue.len() < QUEUED_ENTRIES {
            queue.push(entry);
        }
    }
}

/// The calls that a stop cuts off are logged as the runtime drops them.
impl Drop for Audit {
    fn drop(&mut self) {
        self.flush();
    }
}

impl Record<'_> {
    pub fn resolved(&mut self, plugin: &PluginId, declared: &str) {
        let Some(entry) = &mut self.entry else { return };
        entry.plugin = Some(plugin.clone());
        declared.clone_into(&mut entry.tool);
    }

    pub fn finish(mut self, outcome: &Outcome) {
        let Some(entry) = &mut self.entry else { return };
        let has_failed =
            matches!(outcome, Err(Stop::Failed(_))) || matches!(outcome, Ok(Reply::Tool(result)) if result.is_error);

        entry.outcome = match outcome {
            _ if has_failed && self.access.as_ref().is_some_and(|access| !access.denials().is_empty()) => "denied",
            Ok(_) if has_failed => "failed",
            Ok(_) => "ok",
            Err(Stop::Failed(failure)) => failure.kind.label(),
            Err(Stop::NeedsInput { .. }) => "needs-input",
            Err(Stop::NeedsTask { .. }) => "became-task",
        }
        .into();
    }
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        if let Some(entry) = self.entry.take() {
            let denied =
                self.access.iter().flat_map(|access| access.denials()).map(|denial| denial.capability.into()).collect();
            let entry = Entry { micros: self.started.elapsed().as_micros() as u64, denied, ..entry };
            self.audit.metrics.end(&entry);
            self.audit.push(entry);
        }
    }
}
