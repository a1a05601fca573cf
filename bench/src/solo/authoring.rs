//! `build` and `dev`, after one line of a project has changed. Most of the time is the language's own compiler.

use crate::disk::{output, prepare};
use crate::process::Process;
use crate::report::Report;
use crate::server::Server::Wasmbay;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, UNIX_EPOCH};

pub fn run(is_wanted: &dyn Fn(&str) -> bool, report: &mut Report) {
    let rows: [(_, fn() -> _); 3] = [
        ("Command `build`, one line of Rust changed", || build("rust", "src/lib.rs")),
        ("Command `build`, one line of Python changed", || build("python", "src/plugin.py")),
        ("Command `dev`, a save of Rust to its installation", dev),
    ];
    for (name, measure) in rows.into_iter().filter(|(name, _)| is_wanted(name)) {
        report.solo("Subcommand", name, measure());
    }
}

fn build(language: &str, source: &str) -> Result<f64> {
    let project = project(language)?;
    edit(&project.join(source))?;
    let started = Instant::now();
    let said = output(&mut command(&project, "build"))?;
    ensure!(said.contains("greet"), "it printed {said}");
    Ok(started.elapsed().as_secs_f64())
}

fn dev() -> Result<f64> {
    let project = project("rust")?;
    let process =
        Process::start(command(&project, "dev").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()))?;
    process.kill_after(Duration::from_secs(120));
    let lines = BufReader::new(process.take_pipes().1).lines().map_while(Result::ok);
    let mut installs = lines.filter(|line| line.starts_with("Installed"));
    installs.next().context("it installed nothing")?;
    process.settle()?;
    let started = Instant::now();
    edit(&project.join("src/lib.rs"))?;
    installs.next().context("it missed the save")?;
    Ok(started.elapsed().as_secs_f64())
}

fn project(language: &str) -> Result<PathBuf> {
    Ok(prepare(&format!("{language}-template"))?.join("greeter"))
}

/// The compilers need the user's environment.
fn command(project: &Path, subcommand: &str) -> Command {
    let home = project.with_file_name("home");
    let mut command = Wasmbay.command(&home);
    command.envs(std::env::vars_os()).env("WASMBAY_HOME", home).current_dir(project).arg(subcommand);
    command
}

/// Makes the greeting one that was never built.
fn edit(source: &Path) -> Result<()> {
    let text = fs::read_to_string(source)?;
    let (start, rest) = text.split_once("Edited").context("bench/prepare has edited it")?;
    let rest = rest.trim_start_matches(char::is_numeric);
    Ok(fs::write(source, format!("{start}Edited{}{rest}", UNIX_EPOCH.elapsed()?.as_millis()))?)
}
