//! A server's process, and what Linux's `/proc` tells of it and its children.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command};
use std::sync::{Arc, Mutex};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

/// Longer than any row leaves a server alone.
const IDLE_LIMIT: Duration = Duration::from_secs(5);

/// Killed when dropped.
pub struct Process {
    child: Arc<Mutex<Child>>,
    id: u32,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
        Ok(Self { id: child.id(), child: Arc::new(Mutex::new(child)) })
    }

    pub fn take_pipes(&self) -> (ChildStdin, ChildStdout) {
        let mut child = self.child.lock().unwrap();
        child.stdin.take().zip(child.stdout.take()).expect("both are piped")
    }

    /// Ends any wait for a server that does not answer.
    pub fn kill_after(&self, patience: Duration) {
        let child = Arc::downgrade(&self.child);
        spawn(move || {
            sleep(patience);
            child.upgrade().map(|child| child.lock().unwrap().kill())
        });
    }

    /// Ends the wait for a server that neither answers nor works, which it may do for longer if it compiles.
    pub fn kill_when_idle(&self) {
        let (child, id) = (Arc::downgrade(&self.child), self.id);
        spawn(move || {
            let mut before = Duration::ZERO;
            loop {
                sleep(IDLE_LIMIT);
                let (child, now) = (child.upgrade()?, processor_time(id));
                if now.abs_diff(before) < IDLE_LIMIT / 20 {
                    return child.lock().unwrap().kill().ok();
                }
                before = now;
            }
        });
    }

    /// Waits until it has all but stopped working.
    pub fn settle(&self) -> Result<()> {
        let started = Instant::now();
        loop {
            let before = processor_time(self.id);
            sleep(Duration::from_millis(100));
            if processor_time(self.id).abs_diff(before) < Duration::from_millis(1) {
                return Ok(());
            }
            ensure!(started.elapsed().as_secs() < 120, "it stays busy");
        }
    }

    pub fn resident_megabytes(&self) -> f64 {
        self.megabytes("VmRSS:")
    }

    /// The most that was ever resident.
    pub fn peak_megabytes(&self) -> f64 {
        self.megabytes("VmHWM:")
    }

    fn megabytes(&self, name: &str) -> f64 {
        let kibibytes = |id| field(&fs::read_to_string(format!("/proc/{id}/status")).ok()?, name);
        family(self.id).into_iter().filter_map(kibibytes).sum::<u64>() as f64 * 1024.0 / 1e6
    }

    /// The context switches of all threads while this one sleeps. A thread that ends counts as one.
    pub fn wake_ups(&self, time: Duration) -> u64 {
        let switches = |thread: &PathBuf| {
            let status = fs::read_to_string(thread.join("status")).ok()?;
            Some(field(&status, "voluntary_ctxt_switches:")? + field(&status, "nonvoluntary_ctxt_switches:")?)
        };
        let before: Vec<_> = self.threads().filter_map(|thread| Some((switches(&thread)?, thread))).collect();
        sleep(time);
        let new = self.threads().filter(|thread| before.iter().all(|(_, known)| known != thread));
        let of_old = before.iter().map(|(count, thread)| switches(thread).map_or(1, |now| now - count));
        of_old.chain(new.filter_map(|thread| switches(&thread))).sum()
    }

    fn threads(&self) -> impl Iterator<Item = PathBuf> {
        family(self.id).into_iter().flat_map(threads)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut child = self.child.lock().unwrap();
        _ = child.kill();
        _ = child.wait();
    }
}

/// Of the threads that are alive.
fn processor_time(id: u32) -> Duration {
    let nanoseconds =
        |thread: PathBuf| fs::read_to_string(thread.join("schedstat")).ok()?.split(' ').next()?.parse().ok();
    family(id).into_iter().flat_map(threads).filter_map(nanoseconds).map(Duration::from_nanos).sum()
}

fn threads(id: u32) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten().map(|thread| thread.path())
}

fn family(id: u32) -> Vec<u32> {
    let children: String = threads(id).filter_map(|thread| fs::read_to_string(thread.join("children")).ok()).collect();
    children.split_whitespace().flat_map(str::parse).flat_map(family).chain([id]).collect()
}

fn field(status: &str, name: &str) -> Option<u64> {
    status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}
