//! Markdown tables, printed a row at a time.

use crate::race::{Outcome, Race, Row, Target, Unit};
use crate::server::Server;
use anyhow::{Result, ensure};

pub struct Report<'a> {
    servers: &'a [Server],
    /// The head of the table that is being printed.
    head: String,
    measured: Vec<Server>,
    failures: Vec<(Server, String)>,
}

impl<'a> Report<'a> {
    pub fn new(servers: &'a [Server]) -> Self {
        Self { servers, head: String::new(), measured: vec![Server::Wasmbay], failures: Vec::new() }
    }

    pub fn race(&mut self, race: &Race, outcomes: &[Outcome]) {
        let names = self.servers.iter().map(|server| server.name());
        let head: Vec<_> = ["Work"].into_iter().chain(names).chain(["To the best Wasm host", "Target"]).collect();
        let (ours, peers): (Vec<_>, Vec<_>) = outcomes.iter().partition(|outcome| outcome.server == Server::Wasmbay);
        for (index, row) in race.rows.iter().enumerate() {
            let figure = |outcome: &Outcome| outcome.medians.as_ref().ok().map(|medians| medians[index]);
            let peers: Vec<_> = peers.iter().map(|peer| (peer.server, figure(peer))).collect();
            for entry in &ours {
                let cells = self.cells(row, figure(entry), &peers);
                self.row(&head, &[&[format!("{}{}", row.name, entry.variant)], &cells[..]].concat());
            }
        }
        for outcome in outcomes {
            self.measured.push(outcome.server);
            if let Err(error) = &outcome.medians {
                self.fail(outcome.server, race.rows[0].name, error);
            }
        }
    }

    pub fn solo(&mut self, kind: &str, name: &str, seconds: Result<f64>) {
        let cell = seconds.as_ref().map_or("fails".into(), |seconds| show(*seconds, Unit::Seconds));
        self.row(&[kind, "wasmbay"], &[name.into(), cell]);
        if let Err(error) = &seconds {
            self.fail(Server::Wasmbay, name, error);
        }
    }

    /// Says so at once on stderr, and again below the tables.
    fn fail(&mut self, server: Server, row: &str, error: &anyhow::Error) {
        let failure = format!("{} fails at \"{row}\": {error:#}", server.name());
        eprintln!("{failure}");
        self.failures.push((server, failure));
    }

    /// Fails if wasmbay could not do some work. A missed target is no failure.
    pub fn finish(self) -> Result<()> {
        ensure!(!self.head.is_empty(), "no row has that word in its name");
        println!("\nA ratio above 1 is in wasmbay's favour.\n");
        for (_, failure) in &self.failures {
            println!("- {failure}");
        }
        for server in self.servers.iter().filter(|server| self.measured.contains(server)) {
            println!(
                "- {} {}",
                server.name(),
                server.version().unwrap_or_else(|error| format!("gives no version: {error:#}"))
            );
        }
        ensure!(self.failures.iter().all(|(server, _)| *server != Server::Wasmbay), "wasmbay failed");
        Ok(())
    }

    fn cells(&self, row: &Row, ours: Option<f64>, peers: &[(Server, Option<f64>)]) -> Vec<String> {
        let lead = |theirs: Option<f64>| {
            let (ours, theirs) = ours.zip(theirs).filter(|_| row.unit != Unit::Count)?;
            Some(if row.unit == Unit::PerSecond { ours / theirs } else { theirs / ours })
        };
        let lead_over = |is_rival: fn(Server) -> bool| {
            let rivals = peers.iter().filter(|(peer, _)| is_rival(*peer));
            rivals.filter_map(|(peer, theirs)| Some((lead(*theirs)?, peer.name()))).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let (over_hosts, over_sdk) = (lead_over(Server::is_wasm_peer), lead_over(|peer| peer == Server::TypeScript));
        let shown = |figure: Option<f64>| figure.map_or("fails".into(), |figure| show(figure, row.unit));
        let peer = |server: &Server| match peers.iter().find(|(peer, _)| peer == server) {
            Some(&(_, theirs)) => {
                shown(theirs) + &lead(theirs).map(|lead| format!(" ({})", times(lead))).unwrap_or_default()
            }
            None => String::new(),
        };
        let beat = |least: f64, over: Option<(f64, &str)>, absent: &str| {
            (format!("{least}x {}", over.map_or(absent, |(_, name)| name)), over.map(|(lead, _)| lead >= least))
        };
        let verdict = |target: &Target| {
            let (aim, is_met) = match *target {
                Target::Host(least) => beat(least, over_hosts, "the best Wasm host"),
                Target::Sdk(least) => beat(least, over_sdk, Server::TypeScript.name()),
                Target::AtMost(most) => (format!("At most {}", show(most, row.unit)), ours.map(|ours| ours <= most)),
            };
            format!("{aim}: {}", is_met.map_or("not measured", |is_met| if is_met { "met" } else { "MISSED" }))
        };
        let verdicts = row.targets.iter().map(verdict).collect::<Vec<_>>().join("; ");
        let last = [over_hosts.map(|(lead, name)| format!("{} ({name})", times(lead))).unwrap_or_default(), verdicts];
        [shown(ours)].into_iter().chain(self.servers[1..].iter().map(peer)).chain(last).collect()
    }

    fn row(&mut self, head: &[&str], cells: &[String]) {
        let text = format!("| {} |\n|{}", head.join(" | "), "---|".repeat(head.len()));
        if self.head != text {
            println!("\n{text}");
            self.head = text;
        }
        println!("| {} |", cells.join(" | "));
    }
}

fn times(ratio: f64) -> String {
    format!("{ratio:.*}x", if ratio < 10.0 { 2 } else { 1 })
}

fn show(value: f64, unit: Unit) -> String {
    let (value, unit) = match unit {
        Unit::Count => return value.to_string(),
        Unit::Megabytes => (value, "MB"),
        Unit::PerSecond => (value, "/s"),
        Unit::Seconds if value < 1e-3 => (value * 1e6, "µs"),
        Unit::Seconds if value < 1.0 => (value * 1e3, "ms"),
        Unit::Seconds => (value, "s"),
    };
    format!("{value:.*} {unit}", usize::from(value < 100.0) + usize::from(value < 10.0))
}
