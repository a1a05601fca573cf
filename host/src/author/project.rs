//! A folder with a plugin's source, a copy of the SDK, and a file that names it.

use super::{Language, embedded, step::Step};
use crate::config::{Home, disk, toml};
use crate::model::PluginId;
use crate::plugin::{Loader, Plugin};
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MANIFEST: &str = "wasmbay-plugin.toml";
pub const SDK_FOLDER: &str = "wasmbay-sdk";

#[derive(Clone, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    #[serde(skip)]
    pub root: PathBuf,
    pub name: PluginId,
    pub language: Language,
}

impl Project {
    /// Writes a project into a new or empty folder, which also names it.
    pub fn create(root: &Path, language: Language) -> Result<Self> {
        let root = std::path::absolute(root)?;
        let name = checked_name(&root.file_name().unwrap_or_default().to_string_lossy())?;
        let is_free = root.symlink_metadata().is_err() || fs::read_dir(&root).is_ok_and(|mut it| it.next().is_none());
        ensure!(is_free, "{} already exists; choose another name, or move it away", root.display());

        let language_name = language.toolchain().name;
        let mut files = embedded::copy(&format!("templates/{language_name}"), ".");
        files.extend(embedded::copy(&format!("templates/{MANIFEST}"), MANIFEST));
        for (_, text) in &mut files {
            *text = text.replace("{{name}}", &name).replace("{{language}}", language_name);
        }
        embedded::write(&root, &files)?;
        let project = Self { root, name, language };
        project.refresh_sdk()?;
        Ok(project)
    }

    /// The project that the working directory is in.
    pub fn find() -> Result<Self> {
        let here = std::env::current_dir().context("cannot find the working directory")?;
        let Some(root) = here.ancestors().find(|folder| folder.join(MANIFEST).is_file()) else {
            bail!("there is no {MANIFEST} in {} or above it; start a project with `wasmbay new NAME`", here.display())
        };
        let manifest = root.join(MANIFEST);
        Ok(Self { root: root.into(), ..toml::parse_file(&disk::read_text(&manifest)?, &manifest)? })
    }

    pub fn sdk(&self) -> PathBuf {
        self.root.join(SDK_FOLDER)
    }

    pub fn output(&self) -> PathBuf {
        self.root.join(self.name.file_name())
    }

    /// Replaces the SDK folder with this binary's.
    pub fn refresh_sdk(&self) -> Result<()> {
        let mut files = (self.language.toolchain().sdk)();
        let notice = embedded::copy("templates/sdk-notice.md", "README.md").into_iter();
        files.extend(notice.map(|(path, text)| (path, text.replace("{{version}}", env!("CARGO_PKG_VERSION")))));
        if self.sdk().exists() {
            fs::remove_dir_all(self.sdk()).with_context(|| format!("cannot replace {}", self.sdk().display()))?;
        }
        embedded::write(&self.sdk(), &files)
    }

    /// Builds the plugin, and replaces [`Self::output`] once it is known to load.
    pub async fn build(&self, home: &Home) -> Result<(Arc<Plugin>, Vec<u8>)> {
        if !self.sdk().exists() {
            self.refresh_sdk()?;
        }
        let project = self.clone();
        let wasm = tokio::task::spawn_blocking(move || (project.language.toolchain().compile)(&project)).await??;

        let _step = Step::start("Checking that it loads");
        let loader = Loader::new(home)?;
        let unloadable = "the plugin was built, but does not load";
        let prepared = loader.prepare_for(&self.output(), wasm).context(unloadable)?;
        let plugin = loader.compile(&prepared).await.context(unloadable)?;
        // A replaced file keeps its permissions, so a first one gets the usual ones, not private ones.
        _ = fs::File::create_new(self.output());
        disk::replace(&self.output(), &prepared.wasm)?;
        Ok((plugin, prepared.wasm))
    }
}

/// A name that Cargo, pip and npm all take.
fn checked_name(name: &str) -> Result<PluginId> {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    ensure!(
        name.starts_with(|c: char| c.is_ascii_lowercase()) && name.split(['-', '_']).all(is_word) && name.len() <= 64,
        "{name:?} cannot name a plugin; start with a letter, and use up to 64 lowercase letters and digits, \
         with `-` or `_` between words, as in `my-tool`"
    );
    name.parse().map_err(anyhow::Error::msg)
}
