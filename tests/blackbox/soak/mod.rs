//! Mixed calls to a stdio host and an HTTP host on one home, while their plugins and their config keep changing.
//! `tests/soak` runs it at full size.

mod calls;
mod gauges;
mod wires;

use crate::support::*;
use calls::{Mix, RELOADED, Versions};
use gauges::Reading;
use std::fs;
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use wires::{Http, Pipes, Wire};

const READINGS: usize = 20;

#[derive(Default)]
struct Progress {
    calls: AtomicUsize,
    /// The callers slow down past this many, so that the calls are spread over the reloads.
    calls_due: AtomicUsize,
    is_over: AtomicBool,
    /// Taken to read the gauges with no call in flight.
    pause: RwLock<()>,
}

/// A failure on any thread ends the others.
struct EndOnDrop<'a>(&'a Progress);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, SeqCst);
    }
}

#[test]
fn no_call_fails_or_strays_and_nothing_grows() {
    let (calls, reloads) = (scaled(1_000_000).unwrap_or(2000), scaled(1000).unwrap_or(2 * READINGS));
    let (bay, upstream) = (Bay::with_own_cache(&["probe", "sql"]), Upstream::start(echo_path));
    let (versions, progress) = (Versions::default(), Progress::default());
    let note = bay.file("notes/note.txt", "a note");
    bay.file("rows.db", "");
    configure(&bay, &upstream, 0);
    (0..RELOADED.len()).for_each(|plugin| install(&bay, plugin, 0));
    bay.run(&["list"]).ok();

    let (pipes, http) = (Pipes::start(&bay), bay.serve_http(&[]));
    let hosts = [pipes.id(), http.child.id()];
    let (started, mut readings) = (Instant::now(), Vec::new());
    std::thread::scope(|scope| {
        let wires: [(usize, Box<dyn Wire + Send>); 3] = [
            (0, Box::new(pipes)),
            (1, Box::new(Http::new(&http, MODERN))),
            (1, Box::new(Http::new(&http, wires::LEGACY))),
        ];
        for (seed, (host, wire)) in wires.into_iter().enumerate() {
            let (mix, progress) = (Mix::new(seed as u64, &versions, host, &upstream.url, &note), &progress);
            scope.spawn(move || keep_calling(wire, mix, progress));
        }
        let _end = EndOnDrop(&progress);
        println!("{}", gauges::HEADING);
        for reload in 1..=reloads {
            progress.calls_due.store(calls * reload / reloads, SeqCst);
            // The quicker a kind is to compile, the more often it changes.
            let plugin =
                [(40, 2), (8, 1), (1, 0)].into_iter().find(|(every, _)| reload % every == 1 % every).unwrap().1;
            install(&bay, plugin, versions.advance(plugin));
            if reload % 10 == 5 {
                configure(&bay, &upstream, reload);
            }
            let waiting = Instant::now();
            while !versions.is_served(plugin) || progress.calls.load(SeqCst) < progress.calls_due.load(SeqCst) {
                assert!(!progress.is_over.load(SeqCst) && waiting.elapsed() < PATIENCE, "reload {reload} is stuck");
                std::thread::sleep(Duration::from_millis(2));
            }
            if reload * READINGS % reloads < READINGS {
                let _pause = progress.pause.write().unwrap();
                let reading = Reading::take(hosts, &bay.home.join("cache"));
                println!(
                    "{:7.1} {:8} {reload:7} {reading}",
                    started.elapsed().as_secs_f32(),
                    progress.calls.load(SeqCst)
                );
                readings.push(reading);
            }
        }
    });
    gauges::assert_flat(&readings, scaled(1).is_some());
}

fn keep_calling(mut wire: Box<dyn Wire + Send + '_>, mut mix: Mix, progress: &Progress) {
    let _end = EndOnDrop(progress);
    while !progress.is_over.load(SeqCst) {
        let is_ahead = progress.calls.load(SeqCst) >= progress.calls_due.load(SeqCst);
        if is_ahead {
            std::thread::sleep(Duration::from_millis(5));
        }
        let _running = progress.pause.read().unwrap();
        let batch: Vec<_> = (0..wire.width()).map(|_| mix.next()).take(if is_ahead { 2 } else { usize::MAX }).collect();
        for (call, reply) in batch.iter().zip(wire.exchange(&batch)) {
            mix.check(call, &reply);
        }
        progress.calls.fetch_add(batch.len(), SeqCst);
    }
}

fn echo_path(request: &http::Request<bytes::Bytes>) -> Answer {
    Answer::new(200, request.uri().path())
}

/// Writes the file in one of the ways that people and build tools do.
fn install(bay: &Bay, plugin: usize, version: usize) {
    let (id, build) = RELOADED[plugin];
    let (file, wasm) = (bay.plugins().join(format!("{id}.wasm")), build.wasm(id, version));
    match version % 2 {
        0 => fs::rename(bay.file("next.wasm", wasm), file).unwrap(),
        _ => fs::write(file, wasm).unwrap(),
    }
}

fn configure(bay: &Bay, upstream: &Upstream, serial: usize) {
    let config = format!(
        "plugins.sql.databases.rows.url = 'sqlite:{}'\n[plugins.probe]\nread = ['{}']\nhosts = ['{}']\nsettings.serial = {serial}",
        bay.path("rows.db"),
        bay.path("notes"),
        upstream.address
    );
    fs::rename(bay.file("next.toml", config), bay.home.join("wasmbay.toml")).unwrap();
}
