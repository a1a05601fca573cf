use super::terminal::say;
use crate::capability::store::Store;
use crate::config::{Config, Home};
use crate::model::PluginId;
use crate::package::{Installed, Place};
use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    plugin: String,
    /// Also delete the data that it has stored
    #[arg(long)]
    purge: bool,
}

pub async fn run(args: Args, home: Home) -> Result<()> {
    let id: PluginId = match (Installed::find(&home, &args.plugin), args.plugin.parse()) {
        (Ok(installed), _) => installed.id,
        // Its grants, its data and its lock entry can outlive its file.
        (Err(_), Ok(id)) if Config::load(&home.config).is_ok_and(|config| config.plugins.contains_key(&id)) => id,
        (Err(_), Ok(id)) if Place::of(&home, &id).is_ok_and(|place| place.entry.is_some()) => id,
        (Err(_), Ok(id)) if args.purge && Store::new(&home).purge(args.plugin.clone()).await? => id,
        (Err(error), _) => return Err(error),
    };
    Place::clear(&home, &id)?;
    if !args.purge {
        return say(format!(
            "Removed {id}, its grants and its settings. Any data that it stored is kept; --purge deletes that too."
        ));
    }
    Store::new(&home).purge((*id).into()).await?;
    say(format!("Removed {id}, its grants, its settings and its stored data."))
}
