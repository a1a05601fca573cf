//! `kill -9` at random moments of everything that writes.

use super::leftovers;
use crate::support::*;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use std::fs;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const CLIENT_FILE: &str = ".cursor/mcp.json";
const OTHER_SERVER: &str = "{\n  \"mcpServers\": {\n    \"other\": { \"command\": \"other\" }\n  }\n}\n";
const WRITES: usize = 20;

#[derive(Clone, Copy, Debug)]
enum Moment {
    Never,
    After(Duration),
    /// Most of a command's time writes nothing, so most kills follow one of its changes to the disk.
    AtChange(usize),
}

/// How a process fared.
#[derive(Default)]
struct Run {
    output: String,
    has_succeeded: bool,
    was_killed: bool,
    time: Duration,
    changes: usize,
}

/// A home, and what has been acknowledged in it.
struct World {
    bay: Bay,
    offered: Arc<AtomicUsize>,
    _site: Upstream,
    /// The newest number that a version or a grant has had.
    serial: usize,
    /// The versions of `local` and `remote`.
    versions: [usize; 2],
    grants: Vec<String>,
    count: usize,
}

type Work = fn(&mut World, Moment) -> Run;

const WORK: [(&str, Work); 7] = [
    ("add", World::add),
    ("update", World::update),
    ("grant", World::grant),
    ("install", World::install),
    ("compile", World::compile),
    ("store", World::store),
    ("first start", World::first_start),
];

#[test]
fn nothing_acknowledged_is_lost_and_the_next_start_is_clean() {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(8));
    let whole = WORK.map(|(_, work)| work(&mut world, Moment::Never));
    let wanted = scaled(200).unwrap_or(2 * WORK.len());
    let (mut kills, mut turn) = ([0; WORK.len()], 0);
    while kills.iter().sum::<usize>() < wanted {
        let (name, work) = WORK[turn % WORK.len()];
        let Run { time, changes, .. } = whole[turn % WORK.len()];
        let moment = match random.u8(..4) {
            0 => Moment::After(time.mul_f64(random.f64())),
            _ => Moment::AtChange(random.usize(1..=changes)),
        };
        // A process that finished first does not count.
        kills[turn % WORK.len()] += usize::from(work(&mut world, moment).was_killed);
        world.check(&format!("{name}, killed {moment:?}"));
        turn += 1;
        assert!(turn < 20 * wanted, "the kills come too late");
    }
    for (name, work) in WORK {
        assert!(work(&mut world, Moment::Never).has_succeeded, "{name}");
    }
    world.check("the end");
    assert_eq!(
        [leftovers(&world.bay.home), leftovers(&world.bay.work)].concat(),
        [""; 0].map(std::path::PathBuf::from)
    );
    let kills: Vec<_> = WORK.iter().zip(kills).map(|((name, _), kills)| format!("{name} {kills}")).collect();
    println!("{wanted} kills in {turn} runs: {}", kills.join(", "));
}

#[test]
fn a_compiler_stops_with_its_host() {
    let bay = Bay::with_own_cache(&[]);
    bay.drop_in("probe", "probe.wasm");
    let mut host = bay.command(&["list"]).process_group(0).spawn().unwrap();
    eventually("a compiler started", || members(&host) > 1);
    host.kill().unwrap();
    host.wait().unwrap();
    eventually("the compiler stopped", || members(&host) == 0);
    let sizes: Vec<_> = leftovers(&bay.home).iter().map(|file| fs::metadata(file).unwrap().len()).collect();
    assert_eq!(sizes, [0], "it stopped before it had a result");
}

impl World {
    fn new() -> Self {
        let (bay, offered) = (Bay::with_own_cache(&["probe"]).lasting(), Arc::new(AtomicUsize::new(0)));
        let version = offered.clone();
        let site = Upstream::start(move |_| Answer::new(200, Build::Plain.wasm("remote", version.load(SeqCst))));
        bay.drop_version("local", 0);
        bay.run(&["add", &format!("{}/remote.wasm", site.url)]).ok();
        bay.run(&["grant", "remote", "--env", "FIRST=1"]).ok();
        bay.file(CLIENT_FILE, OTHER_SERVER);
        Self { bay, offered, _site: site, serial: 0, versions: [0; 2], grants: vec!["FIRST".into()], count: 0 }
    }

    fn add(&mut self, moment: Moment) -> Run {
        self.serial += 1;
        let file = self.bay.file("local.wasm", Build::Plain.wasm("local", self.serial));
        self.replace(0, "local", &["add", &file], moment)
    }

    fn update(&mut self, moment: Moment) -> Run {
        self.serial += 1;
        self.offered.store(self.serial, SeqCst);
        self.replace(1, "remote", &["update", "--yes", "remote"], moment)
    }

    fn replace(&mut self, index: usize, id: &str, args: &[&str], moment: Moment) -> Run {
        let run = run(&self.bay, &mut self.bay.command(args), "", moment);
        let file = fs::read(self.bay.plugins().join(format!("{id}.wasm"))).unwrap();
        if run.has_succeeded || file != Build::Plain.wasm(id, self.versions[index]) {
            self.versions[index] = self.serial;
        }
        assert_eq!(file, Build::Plain.wasm(id, self.versions[index]));
        run
    }

    fn grant(&mut self, moment: Moment) -> Run {
        self.serial += 1;
        let name = format!("GRANT_{}_", self.serial);
        let run =
            run(&self.bay, &mut self.bay.command(&["grant", "remote", "--env", &format!("{name}=1")]), "", moment);
        self.grants.extend(run.has_succeeded.then_some(name));
        run
    }

    fn install(&mut self, moment: Moment) -> Run {
        let servers =
            || fs::read_to_string(self.bay.path(CLIENT_FILE)).unwrap().parse::<Value>().unwrap()["mcpServers"].take();
        let was_installed = servers()["wasmbay"].is_object();
        let verb = if was_installed { "uninstall" } else { "install" };
        let run = run(&self.bay, &mut self.bay.command(&[verb, "cursor"]), "", moment);
        assert_eq!(servers()["other"], json!({ "command": "other" }));
        assert!(!run.has_succeeded || servers()["wasmbay"].is_object() != was_installed);
        run
    }

    fn compile(&mut self, moment: Moment) -> Run {
        self.serial += 1;
        self.versions[0] = self.serial;
        self.bay.drop_version("local", self.serial);
        run(&self.bay, &mut self.bay.command(&["list"]), "", moment)
    }

    fn store(&mut self, moment: Moment) -> Run {
        let call = |id| modern_call(id, "increment", json!({ "key": "n" }));
        let run = run(&self.bay, &mut self.bay.command(&["serve"]), &(0..WRITES).map(call).collect::<String>(), moment);
        let replies = run.output.lines().filter_map(|line| line.parse::<Value>().ok());
        let counts = replies.map(|reply| reply["result"]["content"][0]["text"].as_str().unwrap().parse().unwrap());
        let acknowledged = counts.max().unwrap_or(self.count);
        let stored = self.bay.call("fetch_value", json!({ "key": "n" })).ok().parse().unwrap();
        assert!((acknowledged..=self.count + WRITES).contains(&stored), "{stored} after {acknowledged}");
        self.count = stored;
        run
    }

    fn first_start(&mut self, moment: Moment) -> Run {
        let [killed, whole] = [(); 2].map(|()| Bay::fresh());
        fs::create_dir(&killed.home).unwrap();
        let run = run(&killed, &mut killed.command(&["token", "list"]), "", moment);
        let contents = |bay: &Bay| {
            bay.run(&["token", "list"]).ok();
            let files = walkdir::WalkDir::new(&bay.home).sort_by_file_name().min_depth(1).into_iter().flatten();
            files.map(|file| (file.file_name().to_owned(), fs::read(file.path()).ok())).collect::<Vec<_>>()
        };
        assert!(contents(&killed) == contents(&whole), "{moment:?}: {:?}", leftovers(&killed.home));
        run
    }

    fn check(&self, after: &str) {
        let mut client = self.bay.serve();
        assert_eq!(["local", "remote"].map(|id| client.version_of(id)), self.versions, "{after}");
        let status = client.call("wasmbay_status", json!({}));
        self.grants.iter().for_each(|name| assert!(status.contains(name), "{after}: {name} is not in {status}"));
        status.lacks("suspended").lacks("withheld").lacks("(failed)");
        assert_eq!(client.finish(), Some(0), "{after}");
        client.log().lacks("WARN").lacks("ERROR");
    }
}

/// Runs a command until the moment, kills it alone, and waits for whatever it started to end.
fn run(bay: &Bay, command: &mut Command, input: &str, moment: Moment) -> Run {
    let (sender, events) = mpsc::channel();
    let mut watcher =
        RecommendedWatcher::new(sender, notify::Config::default().with_event_kinds(EventKindMask::CORE)).unwrap();
    watcher.watch(bay.home.parent().unwrap(), RecursiveMode::Recursive).unwrap();
    let started = Instant::now();
    let mut child = command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let mut run = Run::default();
    while child.try_wait().unwrap().is_none() {
        assert!(started.elapsed() < PATIENCE, "{command:?} hangs");
        run.changes += usize::from(events.recv_timeout(Duration::from_millis(1)).is_ok());
        match moment {
            Moment::After(time) if started.elapsed() >= time => child.kill().unwrap(),
            Moment::AtChange(count) if run.changes >= count => child.kill().unwrap(),
            _ => {}
        }
    }
    let code = child.wait().unwrap().code();
    (run.time, run.changes) = (started.elapsed(), run.changes.max(1) + events.try_iter().count());
    eventually("no process was left", || members(&child) == 0);
    child.stdout.take().unwrap().read_to_string(&mut run.output).unwrap();
    assert!(matches!(code, None | Some(0)), "{command:?} failed: {}", run.output);
    Run { has_succeeded: code.is_some(), was_killed: code.is_none(), ..run }
}

/// How many live processes are in the group that `leader` began.
fn members(leader: &Child) -> usize {
    let group = leader.id().to_string();
    let stats =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|it| fs::read_to_string(it.path().join("stat")).ok());
    let is_member = |stat: &String| {
        let fields: Vec<_> = stat.rsplit(") ").next().unwrap().split(' ').collect();
        fields.get(2) == Some(&&*group) && fields[0] != "Z"
    };
    stats.filter(is_member).count()
}
