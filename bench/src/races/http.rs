//! The same plugin over HTTP. Only wasmbay checks a token.

use super::{STRETCH, echo, row, text_with_escapes, warm_run};
use crate::client::{Era, Http};
use crate::contestant::Contestant;
use crate::race::{Race, Row, Target::*, Unit::*, median_seconds};
use crate::server::Server::*;
use anyhow::Result;

pub const RACES: &[Race] = &[
    race(
        &[
            row("HTTP in sessions: calls per second, 64 connections", PerSecond, &[Host(2.0), Sdk(2.0)]),
            row("HTTP in sessions: one call", Seconds, &[]),
            row("HTTP in sessions: one call of 1.2 MB", Seconds, &[]),
        ],
        3,
        |contestant| calls(contestant, Era::Sessions),
    ),
    race(
        &[
            row("HTTP 2026-07-28: calls per second, 64 connections", PerSecond, &[Host(2.0), Sdk(2.0)]),
            row("HTTP 2026-07-28: one call", Seconds, &[]),
            row("HTTP 2026-07-28: one call of 1.2 MB", Seconds, &[]),
        ],
        3,
        |contestant| calls(contestant, Era::Sessionless),
    ),
    race(&[row("Wake-ups in 2 idle seconds, serving HTTP", Count, &[AtMost(0.0)])], 1, |contestant| {
        let client = Http::start(contestant, Era::Sessions)?;
        echo::wake_ups(&client.process)
    }),
];

const fn race(rows: &'static [Row], rounds: usize, measure: fn(&Contestant) -> Result<Vec<f64>>) -> Race {
    Race { servers: &[Wasmbay, Act, Wassette, TypeScript, Python], ..echo::race(rows, rounds, measure) }
}

fn calls(contestant: &Contestant, era: Era) -> Result<Vec<f64>> {
    let mut client = Http::start(contestant, era)?;
    let small = contestant.echoes(20_000);
    let (one, _) = warm_run(contestant, || client.run(&small[..2000], STRETCH))?;
    let large = vec![contestant.echo(&text_with_escapes(1_200_000)); 7];
    let (large, _) = warm_run(contestant, || client.run(&large, STRETCH))?;
    client.connect(64)?;
    let (_, rate) = warm_run(contestant, || client.run(&small, STRETCH))?;
    Ok(vec![rate, median_seconds(&one), median_seconds(&large)])
}
