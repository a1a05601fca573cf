//! Several plugins at once. Each has its own file, bytes and tool names.

use super::{PLUGIN_HOSTS, echo, row};
use crate::client::{Call, Stdio};
use crate::contestant::{Contestant, Plugin, guest, reworded};
use crate::disk::prepare;
use crate::race::{Race, Target::*, Unit::*, percentile};
use crate::server::Server;
use anyhow::Result;
use serde_json::json;
use std::fs::{self, File};
use std::time::{Duration, Instant, UNIX_EPOCH};

pub const RACES: &[Race] = &[
    Race {
        rows: &[
            row("50 plugins: first result", Seconds, &[Host(10.0)]),
            row("50 plugins: memory", Megabytes, &[Host(5.0)]),
            row("50 plugins: first full list", Seconds, &[]),
        ],
        servers: PLUGIN_HOSTS,
        enter: |server| crowd(server, &guest(server, "echo")?, 50, 50),
        measure: |contestant| start_and_list(contestant, 50),
        rounds: 5,
    },
    Race {
        rows: &[
            row("500 plugins, 5,000 tools: first result", Seconds, &[]),
            row("500 plugins, 5,000 tools: memory", Megabytes, &[]),
            row("500 plugins, 5,000 tools: first full list", Seconds, &[]),
        ],
        servers: &[Server::Wasmbay],
        enter: large_crowd,
        measure: |contestant| start_and_list(contestant, 5000),
        rounds: 3,
    },
    Race {
        rows: &[
            row("One of 500 changes: plugins reloaded", Count, &[AtMost(1.0)]),
            row("One of 500 changes: file to first result", Seconds, &[]),
        ],
        servers: &[Server::Wasmbay],
        enter: large_crowd,
        measure: change_one,
        rounds: 3,
    },
    Race {
        rows: &[row("99th percentile beside endless loops on every core", Seconds, &[AtMost(0.01)])],
        servers: PLUGIN_HOSTS,
        enter: |server| {
            let mut plugins = copies(&guest(server, "ten_tools")?, cores());
            plugins.push(("echo".into(), guest(server, "echo")?));
            Ok(vec![Contestant::new(server, "loops", &plugins)?.warmed(10 * cores() + 1)?])
        },
        measure: beside_loops,
        rounds: 3,
    },
];

/// As long as `echo`, which it replaces.
fn id(number: usize) -> String {
    format!("e{number:03}")
}

fn copies(wasm: &[u8], count: usize) -> Vec<Plugin> {
    (0..count).map(|number| (id(number), reworded(wasm, "echo", &id(number)))).collect()
}

fn crowd(server: Server, wasm: &[u8], plugins: usize, tools: usize) -> Result<Vec<Contestant>> {
    Ok(vec![Contestant::new(server, &plugins.to_string(), &copies(wasm, plugins))?.warmed(tools)?])
}

/// Of plain components, which compile several times sooner than plugins on the SDK.
pub fn large_crowd(server: Server) -> Result<Vec<Contestant>> {
    crowd(server, &fs::read(prepare("plain")?.join("ten_tools.wasm"))?, 500, 5000)
}

fn start_and_list(contestant: &Contestant, tools: usize) -> Result<Vec<f64>> {
    let mut figures = echo::start(contestant)?;
    let mut client = contestant.ready()?;
    client.process.settle()?;
    figures.push(client.await_tools(tools)?.as_secs_f64());
    Ok(figures)
}

fn change_one(contestant: &Contestant) -> Result<Vec<f64>> {
    let (log, mut serve) = (contestant.home.join("stderr"), contestant.server.serve(&contestant.home, None));
    serve.stderr(File::create(&log)?);
    let mut client = Stdio::start(contestant.server, serve)?;
    client.await_tools(5000)?;
    let loads = |client: &Stdio| -> Result<usize> {
        client.process.settle()?;
        Ok(fs::read_to_string(&log)?.matches(" loaded ").count())
    };
    let before = loads(&client)?;

    // A greeting that no earlier run has compiled.
    let greeting = format!("{:04x}", UNIX_EPOCH.elapsed()?.as_millis() % (1 << 16));
    let (file, staged) = (contestant.file(&contestant.plugin), contestant.home.join("staged"));
    let original = fs::read(&file)?;
    fs::write(&staged, reworded(&original, "Echo", &greeting))?;
    let started = Instant::now();
    contestant.drop_in(&mut client, &staged)?;
    client.await_result(&Call { expected: greeting + ": changed", ..contestant.echo("changed") })?;
    let seconds = started.elapsed().as_secs_f64();
    let reloaded = loads(&client)? - before;

    fs::write(&staged, original)?;
    contestant.drop_in(&mut client, &staged)?;
    client.await_result(&contestant.echo("restored"))?;
    Ok(vec![reloaded as f64, seconds])
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn beside_loops(contestant: &Contestant) -> Result<Vec<f64>> {
    let mut client = contestant.ready()?;
    client.process.settle()?;
    client.process.kill_after(Duration::from_secs(5));
    for number in 0..cores() {
        client.abandon(&Call::new(&contestant.tool(&id(number), "-spin"), json!({ "text": "" }), ""))?;
    }
    std::thread::sleep(Duration::from_millis(100));
    let trips = client.round_trips(&contestant.echoes(1000), Duration::from_millis(1), Duration::from_secs(2))?;
    Ok(vec![percentile(99, trips.iter().map(Duration::as_secs_f64))])
}
