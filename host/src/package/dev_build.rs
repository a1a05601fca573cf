//! Installing what `wasmbay dev` has built.

use super::{Candidate, Fetched, Place, Provenance, Signature};
use crate::config::{Home, disk};
use crate::model::{Digest, PluginId, text};
use crate::plugin::{Loader, Plugin};
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The last build that was installed under an id.
#[derive(Serialize, Deserialize)]
struct Record {
    project: PathBuf,
    digest: Digest,
}

/// Takes the place, and so the grants, of this project's last such build or of `earlier`, and of no other plugin.
pub async fn install(
    home: &Home,
    id: &PluginId,
    project: &Path,
    wasm: Vec<u8>,
    earlier: Option<Digest>,
) -> Result<Arc<Plugin>> {
    let fetched = Fetched { wasm, provenance: Provenance::File, signature: Signature::Absent };
    let candidate = Candidate::compile(&*Loader::new(home)?, fetched).await?;
    let place = Place::of(home, id)?;
    let rename = "Change `name` in wasmbay-plugin.toml and start again";
    if let Some(entry) = &place.entry {
        let (source, remove) = (text::line(&entry.source), home.command(["remove", id]));
        bail!("`{id}` came from {source}. {rename}, or first run: {remove}");
    }
    let record = home.data().join("dev-builds").join(format!("{}.json", &**id));
    let last = serde_json::from_str::<Record>(&disk::read_text(&record)?).ok();
    let last = last.filter(|last| place.file.as_ref() == Some(&last.digest));
    // Two new projects build the same file. One whose folder is gone may have been moved here.
    if let Some(other) = last.as_ref().filter(|last| last.project != project && last.project.exists()) {
        let (folder, remove) = (other.project.display(), home.command(["remove", id]));
        bail!("`{id}` was installed by the project in {folder}. {rename}, or first run: {remove}");
    }
    let last = last.filter(|last| last.project == project).map(|last| last.digest);
    let own = [last, earlier, Some(candidate.digest().clone())];
    if place.file.is_some() && !own.contains(&place.file) {
        let add = home.command(["add".to_owned(), id.file_name()]);
        bail!("another plugin is installed as `{id}`. {rename}, or replace it from the project's folder with: {add}");
    }
    place.put(home, &candidate, false)?;
    let installed = Record { project: project.into(), digest: candidate.digest().clone() };
    disk::replace(&record, &serde_json::to_vec(&installed)?)?;
    Ok(candidate.plugin)
}
