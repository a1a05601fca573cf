//! The work that wasmbay and its peers both do.

mod echo;
mod http;
mod loading;
mod many;

pub use many::large_crowd;

use crate::contestant::Contestant;
use crate::race::{Race, Row, Target, Unit};
use crate::server::Server::{self, *};
use anyhow::Result;
use std::time::Duration;

/// Those that hold several plugins at once.
const PLUGIN_HOSTS: &[Server] = &[Wasmbay, HyperMcp, Wassette];
/// The longest that one run of calls lasts.
const STRETCH: Duration = Duration::from_millis(400);

pub fn all() -> impl Iterator<Item = &'static Race> {
    [echo::RACES, http::RACES, many::RACES, loading::RACES].into_iter().flatten()
}

const fn row(name: &'static str, unit: Unit, targets: &'static [Target]) -> Row {
    Row { name, unit, targets }
}

/// The run that counts follows one that does not, or several if a JIT compiler has to settle.
fn warm_run<T>(contestant: &Contestant, mut run: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 0..if contestant.server == TypeScript { 4 } else { 1 } {
        run()?;
    }
    run()
}

fn text_with_escapes(bytes: usize) -> String {
    let line = "A line with \"quotes\", a tab\t, a back\\slash and 北京.\n";
    line.repeat(bytes / line.len())
}
