//! Properties of matching a path against the granted folders, in a temporary tree with links.

use super::Boundaries;
use crate::capability::{Access, Grants, Shared};
use crate::config::{Config, Home, PluginConfig};
use crate::model::{PluginId, choices::Choices};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// `ab` starts as `a` does, and `b` holds wasmbay's home.
const FOLDERS: [&str; 6] = ["a", "a/a", "ab", "b", "b/a", "b/home"];
const LINKS: [&str; 3] = ["link", "a/link", "a/a/link"];
const STEPS: [&str; 9] = ["a", "a", "ab", "b", "home", "link", "..", ".", ""];

/// A path that is let through leads into a folder with that grant, and never into the home directory.
/// A plain path in a plain grant is let through.
pub fn paths(bytes: &[u8]) -> Option<()> {
    let choices = &mut Choices::new(bytes);
    let temporary = tempfile::tempdir().unwrap();
    // Deep enough that no run of `..` leaves the temporary folder.
    let root = dunce::canonicalize(&temporary).unwrap().join("1/2/3/4");
    FOLDERS.iter().for_each(|folder| fs::create_dir_all(root.join(folder)).unwrap());
    let mut places: Vec<_> = FOLDERS.iter().chain(&LINKS).map(|place| root.join(place)).collect();
    places.push(root.clone());
    for link in LINKS {
        let target =
            if choices.one_in(4) { choices.pick(&["..", "../ab", "nothing"]).into() } else { choices.pick(&places) };
        #[expect(deprecated, reason = "it is the one function for every system")]
        fs::soft_link::<PathBuf, _>(target, root.join(link)).ok()?;
    }
    let [read, write] = [(); 2].map(|()| choices.up_to(2, |choices| choices.pick(&places)));
    let home = root.join("b/home");
    let access = access(&home, PluginConfig { read: read.clone(), write: write.clone(), ..PluginConfig::default() });
    let folders = access.folders();

    for _ in 0..16 {
        let start = if choices.one_in(4) { PathBuf::from(".") } else { choices.pick(&places) };
        let steps = choices.up_to(3, |choices| choices.piece(&STEPS));
        let (typed, is_write) = (format!("{}/{}", start.display(), steps.join("/")), choices.any::<bool>());
        let grants = || write.iter().chain(read.iter().filter(|_| !is_write));
        let case = format!("{typed} (writing: {is_write}) with read = {read:?} and write = {write:?}");
        match access.resolve_path(&folders, &typed, is_write) {
            Ok(path) => {
                // A link to nothing is left to wasmtime, which follows none out of its folder.
                let reached = path.ancestors().find_map(real).unwrap();
                assert!(grants().filter_map(|it| real(it)).any(|it| reached.starts_with(it)), "{case}");
                assert!(!reached.starts_with(&home) && !home.starts_with(&reached), "{case}");
            }
            Err(_) => {
                let is_plain = |path: &Path| real(path).is_some_and(|real| real == path);
                let is_apart = |folder: &Path| !home.starts_with(folder) && !folder.starts_with(&home);
                let covers = |folder: &PathBuf| Path::new(&typed).starts_with(folder) && is_apart(folder);
                assert!(!(is_plain(Path::new(&typed)) && grants().any(covers)), "{case}");
            }
        }
    }
    Some(())
}

fn real(path: &Path) -> Option<PathBuf> {
    dunce::canonicalize(path).ok()
}

fn access(home: &Path, granted: PluginConfig) -> Access {
    let (id, granted): (PluginId, _) = ("plugin".parse().unwrap(), Arc::new(granted));
    let config = Config { plugins: [(id.clone(), granted.clone())].into(), ..Config::default() };
    let boundaries = Boundaries::new(&Home::locate(Some(home), None, None).unwrap(), &config, &[]);
    let mut access = Access::nothing();
    access.grants = Arc::new(Grants::new(id, granted, Arc::new(Shared { boundaries, ..Shared::default() })));
    access
}
