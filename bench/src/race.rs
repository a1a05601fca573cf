//! One piece of work that the contestants do in turn, so that a change in the machine's load hits them all.

use crate::contestant::Contestant;
use crate::server::Server;
use anyhow::{Context, Result};
use std::time::Duration;

pub struct Race {
    pub rows: &'static [Row],
    /// The servers that can do the work.
    pub servers: &'static [Server],
    pub enter: fn(Server) -> Result<Vec<Contestant>>,
    /// Starts a new process, and gives a figure for each row.
    pub measure: fn(&Contestant) -> Result<Vec<f64>>,
    pub rounds: usize,
}

pub struct Row {
    pub name: &'static str,
    pub unit: Unit,
    pub targets: &'static [Target],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Seconds,
    Megabytes,
    PerSecond,
    Count,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// This many times better than the best Wasm host.
    Host(f64),
    /// This many times better than the TypeScript SDK.
    Sdk(f64),
    AtMost(f64),
}

pub struct Outcome {
    pub server: Server,
    pub variant: &'static str,
    /// One for each row.
    pub medians: Result<Vec<f64>>,
}

impl Race {
    pub fn run(&self, servers: &[Server]) -> Result<Vec<Outcome>> {
        let mut entries = Vec::new();
        for &server in servers.iter().filter(|server| self.servers.contains(server)) {
            let contestants = (self.enter)(server).with_context(|| format!("cannot set {} up", server.name()))?;
            entries.extend(contestants.into_iter().map(|contestant| (contestant, Ok(Vec::new()))));
        }
        for _ in 0..rounds(self.rounds) {
            for (contestant, samples) in &mut entries {
                let Ok(so_far) = samples else { continue };
                match (self.measure)(contestant) {
                    Ok(figures) => so_far.push(figures),
                    Err(error) => *samples = Err(error),
                }
            }
        }
        let medians = |samples: Vec<Vec<f64>>| {
            (0..self.rows.len()).map(|row| percentile(50, samples.iter().map(|figures| figures[row]))).collect()
        };
        let outcome = |(Contestant { server, variant, .. }, samples): (_, Result<_>)| Outcome {
            server,
            variant,
            medians: samples.map(medians),
        };
        Ok(entries.into_iter().map(outcome).collect())
    }
}

fn rounds(default: usize) -> usize {
    std::env::var("ROUNDS").ok().and_then(|rounds| rounds.parse().ok()).unwrap_or(default).max(1)
}

pub fn percentile(percent: usize, samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() * percent / 100]
}

pub fn median_seconds(times: &[Duration]) -> f64 {
    percentile(50, times.iter().map(Duration::as_secs_f64))
}
