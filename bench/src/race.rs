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
    /// A server that fails is out of this race only.
    pub fn run(&self, servers: &[Server]) -> Vec<Outcome> {
        let (mut entries, mut absent) = (Vec::new(), Vec::new());
        for &server in servers.iter().filter(|server| self.servers.contains(server)) {
            match (self.enter)(server).context("cannot set it up") {
                Ok(contestants) => {
                    entries.extend(contestants.into_iter().map(|contestant| (contestant, Ok(Vec::new()))))
                }
                Err(error) => absent.push(Outcome { server, variant: "", medians: Err(error) }),
            }
        }
        let count = entries.len();
        for round in 0..rounds(self.rounds) {
            // Each round starts with the next contestant.
            for turn in round..round + count {
                let (contestant, samples) = &mut entries[turn % count];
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
        entries.into_iter().map(outcome).chain(absent).collect()
    }
}

fn rounds(default: usize) -> usize {
    let given = std::env::var("ROUNDS").ok().and_then(|rounds| rounds.parse().ok());
    given.filter(|_| default > 1).unwrap_or(default).max(1)
}

pub fn percentile(percent: usize, samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() * percent / 100]
}

pub fn median_seconds(times: &[Duration]) -> f64 {
    percentile(50, times.iter().map(Duration::as_secs_f64))
}
