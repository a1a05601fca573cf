use super::intake::{Consent, DECLINED, Intake, Outcome, succeeded};
use super::terminal::say;
use crate::config::{Home, lock::Lock};
use crate::model::PluginId;
use crate::package::{Demands, Installed, Place, Remote, Source};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeSet;

#[derive(clap::Args)]
pub struct Args {
    /// The plugins to update [default: all that were downloaded or are bundled]
    #[arg(value_name = "PLUGIN")]
    names: Vec<String>,
    /// Take a version whose needs or descriptions changed, without asking
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(args: Args, home: Home) -> Result<()> {
    let locked = Lock::load(&home.lock_file())?.plugins;
    // A download whose file is missing is known to the lock file alone.
    let find = |name: &String| match locked.keys().find(|id| ***id == **name) {
        Some(id) => Ok(id.clone()),
        None => Installed::find(&home, name).map(|installed| installed.id),
    };
    let ids: BTreeSet<_> = match &args.names[..] {
        [] => Installed::all(&home).into_iter().map(|installed| installed.id).chain(locked.keys().cloned()).collect(),
        names => names.iter().map(find).collect::<Result<_>>()?,
    };
    let intake = Intake::new(home, Consent { yes: args.yes, replace: false })?;
    let mut all_succeeded = true;
    for id in &ids {
        all_succeeded &= succeeded(id, update(&intake, id).await);
    }
    ensure!(all_succeeded, "not every plugin was updated");
    Ok(())
}

async fn update(intake: &Intake, id: &PluginId) -> Result<()> {
    let home = &intake.home;
    let place = Place::of(home, id)?;
    let source = match (&place.entry, place.bundled) {
        (Some(_), _) if !place.is_intact() => {
            bail!("its file is missing or does not match wasmbay.lock. To restore it, run: {}", home.command(["sync"]))
        }
        (Some(entry), _) if entry.is_pinned() && entry.previous.is_none() => {
            return say(format!("{id} was added by its digest, so it stays as it is."));
        }
        (Some(entry), _) => Source::Remote(Remote::of(entry)?),
        (None, Some(name)) => Source::Bundled(name),
        (None, None) => return say(format!("{id} is a local file, so it stays as it is.")),
    };
    let outcome = intake.install(&place, &source, Demands::default()).await;
    match outcome.with_context(|| format!("cannot update it from {source}"))? {
        Outcome::Installed(_) => say(format!("Updated {id}.")),
        Outcome::Unchanged(_) => say(format!("{id} is up to date.")),
        Outcome::Declined => say(format!("{id} {DECLINED}.")),
    }
}
