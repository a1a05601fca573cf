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
                self.failures.push((outcome.server, format!("\"{}\": {error:#}", race.rows[0].name)));
            }
        }
    }

    pub fn solo(&mut self, kind: &str, name: &str, seconds: Result<f64>) {
        let cell = seconds.as_ref().map_or("fails".into(), |seconds| show(*seconds, Unit::Seconds));
        self.row(&[kind, "wasmbay"], &[name.into(), cell]);
        self.failures.extend(seconds.err().map(|error| (Server::Wasmbay, format!("\"{name}\": {error:#}"))));
    }

    /// Fails if wasmbay could not do some work. A missed target is no failure.
    pub fn finish(self) -> Result<()> {
        ensure!(!self.head.is_empty(), "no row has that word in its name");
        println!("\nA ratio above 1 is in wasmbay's favour.\n");
        for (server, failure) in &self.failures {
            println!("- {} fails at {failure}", server.name());
        }
        for server in self.servers.iter().filter(|server| self.measured.contains(server)) {
            println!("- {} {}", server.name(), server.version()?);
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
            peers.iter().filter(|(peer, _)| is_rival(*peer)).filter_map(|(_, theirs)| lead(*theirs)).reduce(f64::min)
        };
        let (over_hosts, over_sdk) = (lead_over(Server::is_wasm_peer), lead_over(|peer| peer == Server::TypeScript));
        let shown = |figure: Option<f64>| figure.map_or("fails".into(), |figure| show(figure, row.unit));
        let peer = |server: &Server| match peers.iter().find(|(peer, _)| peer == server) {
            Some(&(_, theirs)) => {
                shown(theirs) + &lead(theirs).map(|lead| format!(" ({})", times(lead))).unwrap_or_default()
            }
            None => String::new(),
        };
        let verdict = |target: &Target| {
            let (aim, is_met) = match *target {
                Target::Host(least) => (format!("{least}x the host"), over_hosts.map(|lead| lead >= least)),
                Target::Sdk(least) => (format!("{least}x the TypeScript SDK"), over_sdk.map(|lead| lead >= least)),
                Target::AtMost(most) => (format!("At most {}", show(most, row.unit)), ours.map(|ours| ours <= most)),
            };
            format!("{aim}: {}", is_met.map_or("not measured", |is_met| if is_met { "met" } else { "MISSED" }))
        };
        let verdicts = row.targets.iter().map(verdict).collect::<Vec<_>>().join("; ");
        let last = [over_hosts.map(times).unwrap_or_default(), verdicts];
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
