use super::intake::{Consent, DECLINED, Intake, Outcome, succeeded};
use super::terminal::say;
use crate::config::lock::{Entry, Lock, Proposal};
use crate::config::{Config, Home, typed_path};
use crate::dispatch::grant_command;
use crate::model::PluginId;
use crate::package::{Demands, Place, Remote, Signature, Source};
use anyhow::{Context, Result, bail, ensure};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Someone's wasmbay.lock, or its folder [default: your own, to restore missing or changed files]
    file: Option<PathBuf>,
    #[command(flatten)]
    consent: Consent,
}

pub async fn run(args: Args, home: Home) -> Result<()> {
    let path = args.file.as_deref().map_or(home.lock_file(), typed_path);
    let path = if path.is_dir() { path.join("wasmbay.lock") } else { path };
    ensure!(path.exists(), "there is no {}; name the lock file to install from", path.display());
    let entries = Lock::load(&path)?.plugins;
    let intake = Intake::new(home.clone(), args.consent)?;
    let (mut added, mut synced) = (Vec::new(), Vec::new());
    for (id, entry) in &entries {
        if succeeded(id, sync(&intake, id, entry, &mut added).await) {
            synced.push((id, entry));
        }
    }
    intake.introduce(&added).await?;
    let config = Config::load(&home.config)?;
    synced.iter().try_for_each(|(id, entry)| propose(&home, &config, id, &entry.grants))?;
    ensure!(synced.len() == entries.len(), "not every plugin was installed");
    Ok(())
}

async fn sync(
    intake: &Intake,
    id: &PluginId,
    theirs: &Entry,
    added: &mut Vec<(PluginId, Option<Signature>)>,
) -> Result<()> {
    let place = Place::of(&intake.home, id)?;
    let is_same = |ours: &Entry| *ours == Entry { grants: ours.grants.clone(), previous: None, ..theirs.clone() };
    if place.entry.as_ref().is_some_and(is_same) && place.is_intact() {
        return say(format!("{id} is in place."));
    }
    let source = Source::Remote(Remote::of(theirs)?);
    let key = theirs.key.as_deref().map(str::parse).transpose().context("its `key` is damaged")?;
    let demands = Demands { manifest: theirs.manifest.clone(), digest: Some(theirs.digest.clone()), key };
    match intake.install(&place, &source, demands).await.with_context(|| format!("cannot install {source}"))? {
        Outcome::Installed(signature) | Outcome::Unchanged(signature) => {
            added.push((id.clone(), signature));
            say(format!("Fetched {id} from {source}."))
        }
        Outcome::Declined => bail!("it {DECLINED}"),
    }
}

/// Prints the commands for the proposed grants that the plugin lacks.
fn propose(home: &Home, config: &Config, id: &PluginId, proposals: &[Proposal]) -> Result<()> {
    let granted = config.plugin(id);
    let lacking: Vec<_> = proposals.iter().map(Proposal::need).filter(|need| !granted.meets(need)).collect();
    if !lacking.is_empty() {
        say(format!("The lock file proposes these grants for {id}. Run those that you agree to:"))?;
    }
    lacking.iter().try_for_each(|need| {
        let flags = if need.name.is_some() { need.flags() } else { vec![need.flag().into(), "DIR".into()] };
        say(format!("  {}", grant_command(home, id, &flags)))
    })
}
