//! One small plugin, over stdio.

use super::{STRETCH, row, text_with_escapes, warm_run};
use crate::client::Call;
use crate::contestant::Contestant;
use crate::process::Process;
use crate::race::{Race, Row, Target::*, Unit::*, median_seconds};
use crate::server::Server;
use anyhow::Result;
use std::time::{Duration, Instant};

pub const RACES: &[Race] = &[
    race(
        &[
            row("Process start to first result", Seconds, &[Host(2.0), Sdk(30.0)]),
            row("Resident memory after it", Megabytes, &[Host(1.5), Sdk(4.0)]),
        ],
        9,
        start,
    ),
    race(&[row("Round trip", Seconds, &[Host(2.0), Sdk(1.0)])], 5, |contestant| {
        round_trip(contestant, &contestant.echoes(6000))
    }),
    race(&[row("Calls per second, 32 in flight", PerSecond, &[Host(3.0), Sdk(1.2)])], 5, |contestant| {
        let (mut client, calls) = (contestant.ready()?, contestant.echoes(25_000));
        Ok(vec![warm_run(contestant, || client.rate(&calls, 32, STRETCH))?])
    }),
    race(
        &[
            row("Echo of 1.2 MB with escapes", Seconds, &[Host(2.0), Sdk(2.0)]),
            row("Echo of 1.2 MB: peak memory", Megabytes, &[]),
        ],
        5,
        |contestant| round_trip(contestant, &vec![contestant.echo(&text_with_escapes(1_200_000)); 7]),
    ),
    race(
        &[row("Echo of 12 MB with escapes", Seconds, &[]), row("Echo of 12 MB: peak memory", Megabytes, &[])],
        3,
        |contestant| round_trip(contestant, &[contestant.echo(&text_with_escapes(12_000_000))]),
    ),
    race(&[row("Wake-ups in 2 idle seconds", Count, &[AtMost(0.0)])], 1, |contestant| {
        wake_ups(&contestant.ready()?.process)
    }),
];

pub const fn race(rows: &'static [Row], rounds: usize, measure: fn(&Contestant) -> Result<Vec<f64>>) -> Race {
    Race { rows, servers: Server::ALL, enter: Contestant::with_echo, measure, rounds }
}

pub fn start(contestant: &Contestant) -> Result<Vec<f64>> {
    let started = Instant::now();
    let client = contestant.ready()?;
    let seconds = started.elapsed().as_secs_f64();
    client.process.settle()?;
    Ok(vec![seconds, client.process.resident_megabytes()])
}

pub fn wake_ups(process: &Process) -> Result<Vec<f64>> {
    // What a call leaves to do, such as writing its log, is not idleness.
    std::thread::sleep(Duration::from_millis(1200));
    Ok(vec![process.wake_ups(Duration::from_secs(2)) as f64])
}

/// Gives the median, and the peak of memory.
fn round_trip(contestant: &Contestant, calls: &[Call]) -> Result<Vec<f64>> {
    let mut client = contestant.ready()?;
    client.process.kill_after(Duration::from_secs(10));
    let trips = warm_run(contestant, || client.round_trips(calls, Duration::ZERO, STRETCH))?;
    Ok(vec![median_seconds(&trips), client.process.peak_megabytes()])
}
