mod clients;
mod home;

use super::terminal::say;
use crate::config::Home;
use crate::model::text;
use anyhow::{Result, ensure};
use std::fmt::Display;
use std::time::Duration;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Args {
    /// Also run what the project in the working directory registers; only for a project that you trust
    #[arg(long)]
    project: bool,
    /// How long each registered server may take to answer
    #[arg(long, default_value = "30s", value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Duration,
}

pub async fn run(args: Args, home: Home) -> Result<()> {
    let mut doctor = Doctor { args, home, problems: 0 };
    doctor.check_home().await?;
    doctor.check_clients().await?;
    let count = doctor.problems;
    ensure!(count == 0, "found {count} problem{}", if count == 1 { "" } else { "s" });
    say("\nFound no problem.")
}

struct Doctor {
    args: Args,
    home: Home,
    problems: usize,
}

impl Doctor {
    fn problem(&mut self, what: impl Display, remedy: impl Display) -> Result<()> {
        self.problems += 1;
        row("problem", what)?;
        row("", remedy)
    }
}

fn row(label: &str, what: impl Display) -> Result<()> {
    say(format!("  {label:<8} {}", text::line(&text::clip(&what.to_string(), 4000))))
}

fn tools(count: usize) -> String {
    format!("{count} tool{}", if count == 1 { "" } else { "s" })
}
