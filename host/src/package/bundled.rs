//! The plugins inside the binary, and the home directory's first contents.

use crate::config::{Home, disk};
use crate::model::Digest;
use anyhow::Result;
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

pub static PLUGINS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

const STARTERS: [&str; 6] = ["system", "calculator", "lottery", "dates", "weather", "files"];
const UNPACKING: &str = ".unpacking";

const FIRST_CONFIG: &str = r#"# A plugin may do only what is granted here. Changes apply at once.
# `wasmbay grant` and `wasmbay revoke` edit this file, and keep your comments.

[plugins.weather]
hosts = ["api.open-meteo.com", "geocoding-api.open-meteo.com"]
"#;

pub fn get(name: &str) -> Option<&'static [u8]> {
    PLUGINS.iter().find(|(known, _)| *known == name).map(|(_, wasm)| *wasm)
}

/// Notes the versions that are unpacked, so that a later wasmbay can tell them from the user's own files.
pub fn remember<'a>(home: &Home, plugins: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<()> {
    let lines = plugins.into_iter().map(|(name, wasm)| format!("{} {name}\n", Digest::of(wasm)));
    let append = |old: &str| Ok(lines.filter(|line| !old.contains(line)).fold(old.to_owned(), |all, line| all + &line));
    disk::rewrite(&record(home), append).map(drop)
}

/// The bundled plugin that a file is some version of.
pub fn recognize(home: &Home, file: &Digest) -> Option<&'static str> {
    let record = disk::read_text(&record(home)).ok()?;
    PLUGINS.iter().map(|(name, _)| *name).find(|name| record.contains(&format!("{file} {name}\n")))
}

fn record(home: &Home) -> PathBuf {
    home.data().join("bundled.txt")
}

fn starters() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    PLUGINS.iter().copied().filter(|(name, _)| STARTERS.contains(name))
}

/// Creates the default plugins directory if it is missing. If the home directory cannot be
/// written, `home` is pointed at a temporary one, which lasts as long as the returned value.
pub fn prepare_home(home: &mut Home) -> Result<Option<TempDir>> {
    if !home.has_default_plugins() || home.plugins.symlink_metadata().is_ok() {
        return Ok(None);
    }
    let Err(error) = create(home) else { return Ok(None) };
    tracing::warn!("cannot create {} ({error:#}), so only the bundled plugins are served", home.plugins.display());
    let temporary = unpack(tempfile::tempdir()?)?;
    home.plugins = temporary.path().into();
    Ok(Some(temporary))
}

fn create(home: &Home) -> Result<()> {
    let _other_hosts = disk::lock(&home.root)?;
    if home.plugins.exists() {
        return Ok(());
    }
    if home.has_default_config() && home.config.symlink_metadata().is_err() {
        disk::replace(&home.config, FIRST_CONFIG.as_bytes())?;
    }
    remember(home, starters())?;
    // A first start that was killed may have left it.
    _ = fs::remove_dir_all(home.root.join(UNPACKING));
    let folder = tempfile::Builder::new().prefix(UNPACKING).rand_bytes(0).tempdir_in(&home.root)?;
    Ok(fs::rename(unpack(folder)?.keep(), &home.plugins)?)
}

fn unpack(folder: TempDir) -> Result<TempDir> {
    for (name, wasm) in starters() {
        disk::replace(&folder.path().join(name).with_extension("wasm"), wasm)?;
    }
    Ok(folder)
}
