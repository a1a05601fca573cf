//! Each subcommand from its start to its exit, with a warm cache.

use super::{STRETCH, mock};
use crate::contestant::{Contestant, guest, reworded};
use crate::disk::{prepare, put, scratch};
use crate::race::median_seconds;
use crate::races::large_crowd;
use crate::report::Report;
use crate::server::Server::Wasmbay;
use anyhow::{Result, ensure};
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

/// What a row is called, the commands that go before it untimed, the command, and what it must print.
/// `ADDRESS` is the mock's, `TOOL` one that echoes, and `NUMBER` the run's.
type Row = (&'static str, &'static [&'static str], &'static str, &'static str);

const PUBLISH: &str = "publish extra.wasm oci://ADDRESS/extra:1";
const ADD_FROM_REGISTRY: &str = "add oci://ADDRESS/extra:1 --name pulled";

const ON_A_HOME: &[Row] = &[
    ("`serve`, to the end of its input", &[], "serve", ""),
    ("`list`", &[], "list", "TOOL"),
    ("`call`", &[], r#"call TOOL {"text":"hi"}"#, "Echo: hi"),
    ("`log`", &[], "log", "TOOL"),
    ("`grant`", &["add extra.wasm", "revoke extra"], "grant extra --host example.com", "extra"),
    ("`revoke`", &["add extra.wasm", "grant extra --host example.com"], "revoke extra", "extra"),
    ("`doctor`", &["install cursor"], "doctor", "ursor"),
];
const ON_A_FILE: &[Row] = &[
    ("`check`", &[], "check extra.wasm", "extra"),
    ("`add` of a file", &["add extra.wasm", "remove extra"], "add extra.wasm", "extra"),
    ("`remove`", &["add extra.wasm"], "remove extra", "extra"),
    ("`publish`", &[], PUBLISH, "sha256:"),
    ("`add` of a URL", &["add http://ADDRESS/web.wasm", "remove web"], "add http://ADDRESS/web.wasm", "web"),
    ("`add` from a registry", &[PUBLISH, ADD_FROM_REGISTRY, "remove pulled"], ADD_FROM_REGISTRY, "pulled"),
    ("`update`", &[PUBLISH, ADD_FROM_REGISTRY], "update", "pulled"),
    ("`sync`", &[PUBLISH, ADD_FROM_REGISTRY], "sync", "pulled"),
];
const ON_NEITHER: &[Row] = &[
    ("`token issue`", &[], "token issue callerNUMBER", ""),
    ("`token list`", &["token issue listedNUMBER"], "token list", "listed0"),
    ("`token revoke`", &["token issue gone"], "token revoke gone", "gone"),
    ("`install`", &["install cursor", "uninstall cursor"], "install cursor", "mcp.json"),
    ("`uninstall`", &["install cursor"], "uninstall cursor", "mcp.json"),
    ("`completions`", &[], "completions bash", "publish"),
    ("`new`", &[], "new projectNUMBER", "project"),
];

struct Scene {
    case: &'static str,
    rows: &'static [&'static [Row]],
    /// Gives a contestant in a home that may be changed, and the plugin to add and to publish.
    set_up: fn() -> Result<(Contestant, Vec<u8>)>,
}

const SCENES: &[Scene] = &[
    Scene { case: "", rows: &[ON_A_HOME, ON_A_FILE, ON_NEITHER], set_up: || Ok((six_plugins()?, small_plugin()?)) },
    Scene {
        case: ", beside 500 plugins",
        rows: &[ON_A_HOME, ON_A_FILE],
        set_up: || Ok((large_crowd(Wasmbay)?[0].copy()?, small_plugin()?)),
    },
    Scene {
        case: ", a Python plugin",
        rows: &[ON_A_FILE],
        set_up: || {
            let contestant = six_plugins()?.with_cache_of("python-plain-wasmbay")?;
            Ok((contestant, fs::read(prepare("python-plain")?.join("first.wasm"))?))
        },
    },
];

pub fn run(address: &str, is_wanted: &dyn Fn(&str) -> bool, report: &mut Report) -> Result<()> {
    for scene in SCENES {
        let name = |row: &Row| format!("Command {}{}", row.0, scene.case);
        let rows: Vec<_> = scene.rows.concat().into_iter().filter(|row| is_wanted(&name(row))).collect();
        if rows.is_empty() {
            continue;
        }
        let (contestant, extra) = (scene.set_up)()?;
        put(&contestant.home.join("extra.wasm"), &extra)?;
        mock::offer("/web.wasm", "application/wasm", &extra);
        // This fills the audit log.
        contestant.ready()?.rate(&contestant.echoes(30_000), 32, STRETCH)?;
        for row in rows {
            report.solo("Subcommand", &name(&row), measure(&contestant, address, row));
        }
    }
    Ok(())
}

/// Those of a new home.
fn six_plugins() -> Result<Contestant> {
    let contestant = Contestant { home: scratch("commands")?, ..Contestant::new(Wasmbay, "empty", &[])? };
    contestant.with_cache_of("tools")?.warmed(1)
}

fn small_plugin() -> Result<Vec<u8>> {
    Ok(reworded(&guest(Wasmbay, "echo")?, "echo", "xtra"))
}

fn measure(contestant: &Contestant, address: &str, (_, before, command, expected): Row) -> Result<f64> {
    let (mut times, mut started) = (Vec::new(), Instant::now());
    for number in 0.. {
        let fill = |text: &str| {
            text.replace("ADDRESS", address).replace("TOOL", &contestant.plugin).replace("NUMBER", &number.to_string())
        };
        before.iter().try_for_each(|command| timed(&contestant.home, &fill(command)).map(drop))?;
        let (time, said) = timed(&contestant.home, &fill(command))?;
        ensure!(said.contains(&fill(expected)), "it printed {said:.300}");
        // The first run may compile.
        if number == 0 {
            started = Instant::now()
        } else {
            times.push(time)
        }
        if times.len() >= 3 && started.elapsed() > STRETCH / 2 {
            break;
        }
    }
    Ok(median_seconds(&times))
}

fn timed(home: &Path, line: &str) -> Result<(Duration, String)> {
    let started = Instant::now();
    let ran = Wasmbay.command(home).args(line.split(' ')).output()?;
    let (time, said) = (started.elapsed(), String::from_utf8([ran.stdout, ran.stderr].concat())?);
    ensure!(ran.status.success(), "`{line}` failed: {said:.300}");
    Ok((time, said))
}
