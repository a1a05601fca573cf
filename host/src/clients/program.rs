//! The command that a client is to start.

use super::{Client, ClientFile, NAME};
use crate::config::{Home, disk, real_path};
use crate::platform::IS_WINDOWS;
use anyhow::{Context, Result};
use std::env::{self, consts::EXE_SUFFIX};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Folders that package managers empty, in lower case and without a leading dot.
const CACHES: [&str; 6] = ["cache", "caches", "npm-cache", "_npx", "dlx", "node_modules"];

pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub advice: Option<String>,
}

impl Program {
    /// Copies the running program into the home directory where the command needs that.
    pub fn prepare(file: &ClientFile, home: &Home) -> Result<Self> {
        let (client, flags) = (file.client, home.flags());
        let copy = home.root.join("bin").join(format!("{NAME}{EXE_SUFFIX}"));
        let is_fleeting = is_fleeting(&home.executable);
        let may_be_shared = file.is_project && flags.is_empty();
        let is_on_path = may_be_shared && !is_fleeting && finds_by_name(client, &home.executable);
        let is_under_user_home = may_be_shared && !is_on_path && client.expands_user_home();
        // Other clients may be using an older copy.
        if is_fleeting || is_under_user_home || copy.exists() {
            refresh(&home.executable, &copy).with_context(|| {
                format!("cannot copy wasmbay to {}; if a client is running it, close that first", copy.display())
            })?;
        }

        let (mut command, advice) = if is_on_path {
            (NAME.into(), Some("The file can be committed: it works for all who have wasmbay on their PATH.".into()))
        } else if is_under_user_home {
            let advice = "The file can be committed: it works for all who run the same `wasmbay install` once.";
            ("${userHome}/.wasmbay/bin/wasmbay".into(), Some(advice.into()))
        } else {
            let path = if is_fleeting { &copy } else { &home.executable };
            let path = path.to_str().with_context(|| format!("{} is not UTF-8; move wasmbay", path.display()))?;
            let why = match flags.first() {
                Some(flag) => format!("the {flag} that is in use"),
                None => format!("wasmbay, which is not on the PATH that {client} is sure to have"),
            };
            let advice =
                file.is_project.then(|| format!("Do not commit the entry: it holds this machine's path to {why}."));
            (path.to_owned(), advice)
        };
        let mut args = [vec!["serve".into()], flags].concat();
        // Trae splits `command` at spaces.
        if client == Client::Trae && command.contains(' ') {
            let (launcher, before) = if IS_WINDOWS { ("cmd", Some("/c".into())) } else { ("/usr/bin/env", None) };
            args.splice(..0, before.into_iter().chain([std::mem::replace(&mut command, launcher.into())]));
        }
        Ok(Self { command, args, advice })
    }
}

/// Whether the file lies in a cache or among temporary files, as it does under npx and uvx.
pub fn is_fleeting(program: &Path) -> bool {
    let temporary = real_path(&env::temp_dir());
    program.ancestors().skip(1).any(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        folder == temporary || CACHES.contains(&name.trim_start_matches('.')) || is_tagged_cache(folder)
    })
}

/// Virtual environments and cargo's build folder are tagged too, but there a new version takes the old one's path.
fn is_tagged_cache(folder: &Path) -> bool {
    fs::read_to_string(folder.join("CACHEDIR.TAG")).is_ok_and(|tag| !tag.contains("cargo"))
        && !folder.join("pyvenv.cfg").exists()
}

fn finds_by_name(client: Client, executable: &Path) -> bool {
    let named = |folder: PathBuf| folder.join(format!("{NAME}{EXE_SUFFIX}"));
    let found = env::split_paths(&client.search_path()).map(named).find(|path| path.is_file());
    found.is_some_and(|found| real_path(&found) == real_path(executable))
}

fn refresh(program: &Path, copy: &Path) -> io::Result<()> {
    let folder = copy.parent().unwrap_or(copy);
    disk::remove_abandoned(folder);
    let hash = |path: &Path| io::Result::Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize());
    if let Ok(copied) = hash(copy)
        && copied == hash(program)?
    {
        return Ok(());
    }
    let staged = disk::stage_in(folder)?;
    fs::copy(program, staged.path())?;
    staged.as_file().sync_all()?;
    Ok(staged.persist(copy).map(drop)?)
}
