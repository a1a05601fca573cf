//! Drives real server processes from outside, checks every reply, and prints medians and ratios. See `bench/run`.

mod client;
mod contestant;
mod disk;
mod process;
mod race;
mod races;
mod report;
mod server;
mod solo;

use anyhow::Result;

fn main() -> Result<()> {
    let words: Vec<_> = std::env::args().skip(1).map(|word| word.to_lowercase()).collect();
    let (unwanted, wanted): (Vec<_>, Vec<_>) = words.iter().partition(|word| word.starts_with('-'));
    let is_wanted = |row: &str| {
        let holds = |word: &&String| row.to_lowercase().contains(word.trim_start_matches('-'));
        (wanted.is_empty() || wanted.iter().any(holds)) && !unwanted.iter().any(holds)
    };
    let servers = server::Server::taking_part()?;
    let mut report = report::Report::new(&servers);
    for race in races::all().filter(|race| race.rows.iter().any(|row| is_wanted(row.name))) {
        report.race(race, &race.run(&servers));
    }
    solo::run(&is_wanted, &mut report)?;
    report.finish()
}
