//! The work that only wasmbay does. Each figure is the median of the runs that fit in about a second.

mod authoring;
mod commands;
mod mock;
mod tools;

use crate::report::Report;
use anyhow::Result;
use std::time::Duration;

const STRETCH: Duration = Duration::from_secs(1);

pub fn run(is_wanted: &dyn Fn(&str) -> bool, report: &mut Report) -> Result<()> {
    let address = mock::start()?;
    tools::run(&address, is_wanted, report)?;
    commands::run(&address, is_wanted, report)?;
    authoring::run(is_wanted, report);
    Ok(())
}
