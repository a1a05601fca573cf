//! Plugins that arrive while the host runs, and the large ones that Python and JavaScript make.

use super::{PLUGIN_HOSTS, row, warm_run};
use crate::client::Stdio;
use crate::contestant::{Contestant, guest};
use crate::disk::{guests, prepare, put};
use crate::race::{Race, Row, Target::*, Unit::*, median_seconds};
use crate::server::Server::{self, *};
use anyhow::Result;
use std::fs::{self, File};
use std::time::{Duration, Instant, SystemTime};

pub const RACES: &[Race] = &[
    Race {
        rows: &[row("Drop of a small Rust plugin to its first result", Seconds, &[AtMost(0.15)])],
        servers: PLUGIN_HOSTS,
        enter: |server| Ok(vec![Contestant::new(server, "empty", &[])?]),
        measure: drop_small,
        rounds: 5,
    },
    paced(&[row("Python plugin: a call every 2 ms", Seconds, &[Host(4.0)])], |server| scripts(server, "python")),
    paced(&[row("JavaScript plugin: a call every 2 ms", Seconds, &[Host(4.0)])], |server| scripts(server, "js")),
    rebuilt(
        &[
            row("Python plugin: rebuilt, file to first result", Seconds, &[Host(4.0)]),
            row("Python plugin: memory after that compile", Megabytes, &[]),
        ],
        |server| scripts(server, "python"),
    ),
    rebuilt(
        &[
            row("JavaScript plugin: rebuilt, file to first result", Seconds, &[Host(4.0)]),
            row("JavaScript plugin: memory after that compile", Megabytes, &[]),
        ],
        |server| scripts(server, "js"),
    ),
];

const fn paced(rows: &'static [Row], enter: fn(Server) -> Result<Vec<Contestant>>) -> Race {
    Race { rows, servers: &[Wasmbay, Wassette], enter, measure: paced_calls, rounds: 3 }
}

const fn rebuilt(rows: &'static [Row], enter: fn(Server) -> Result<Vec<Contestant>>) -> Race {
    Race { measure: drop_rebuilt, rounds: 1, ..paced(rows, enter) }
}

/// Both hosts get the same plain component, and wasmbay also what `wasmbay new` writes.
fn scripts(server: Server, language: &str) -> Result<Vec<Contestant>> {
    let install = |kind, id: &str| {
        let name = format!("{language}-{kind}");
        let contestant = Contestant::new(server, &name, &[(id.into(), fs::read(prepare(&name)?.join("first.wasm"))?)])?;
        put(&contestant.home.join(format!("{id}.wasm")), fs::read(guests(&name).join("edited.wasm"))?)?;
        anyhow::Ok(contestant)
    };
    let mut contestants = vec![install("plain", "echo")?.warmed(1)?];
    if server == Wasmbay {
        let (variant, parameter, greeting) = (" (on the SDK)", "name", "Hello, ");
        contestants.push(Contestant { variant, parameter, greeting, ..install("template", "greet")? }.warmed(1)?);
    }
    Ok(contestants)
}

fn paced_calls(contestant: &Contestant) -> Result<Vec<f64>> {
    let (mut client, calls) = (contestant.ready()?, contestant.echoes(200));
    Ok(vec![median_seconds(&warm_run(contestant, || {
        client.round_trips(&calls, Duration::from_millis(2), Duration::from_secs(2))
    })?)])
}

/// The cache is empty.
fn drop_small(contestant: &Contestant) -> Result<Vec<f64>> {
    let contestant = contestant.copy()?;
    put(&contestant.home.join("echo.wasm"), guest(contestant.server, "echo")?)?;
    Ok(vec![time_drop(&contestant, &mut contestant.start()?)?])
}

/// The cache has seen the first build, and never the edited one.
fn drop_rebuilt(contestant: &Contestant) -> Result<Vec<f64>> {
    let mut contestant = contestant.copy()?;
    let mut client = contestant.ready()?;
    contestant.greeting = if contestant.variant.is_empty() { "Edited: " } else { "Edited, " };
    let seconds = time_drop(&contestant, &mut client)?;
    std::thread::sleep(Duration::from_secs(1));
    client.process.settle()?;
    Ok(vec![seconds, client.process.resident_megabytes()])
}

/// Of the file that waits in the home.
fn time_drop(contestant: &Contestant, client: &mut Stdio) -> Result<f64> {
    client.process.settle()?;
    let staged = contestant.home.join(&contestant.plugin).with_extension("wasm");
    // As a compiler leaves it: a host may trust an older file sooner.
    File::open(&staged)?.set_modified(SystemTime::now())?;
    let started = Instant::now();
    contestant.drop_in(client, &staged)?;
    client.await_result(&contestant.echo("dropped"))?;
    Ok(started.elapsed().as_secs_f64())
}
