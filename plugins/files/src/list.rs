use crate::at;
use crate::entries::{Kind, entries, one_line};
use std::{collections::BinaryHeap, path::Path, time::UNIX_EPOCH};
use wasmbay_sdk::{Error, Result, bail, files, json, tool};

const PAGE: usize = 200;

/// Lists a folder by name, 200 entries at a time, with each file's size and time of change.
/// Without a path, lists the folders that you may use.
#[tool(name = "list-files", read_only, open_world = false)]
pub fn list_files(
    /// The folder: absolute, starting with `~`, or relative to the only granted folder.
    path: Option<String>,
    /// Lists the names after this one, to get the next page.
    after: Option<String>,
) -> Result<String> {
    let Some(path) = path.filter(|path| !path.is_empty()) else { return granted() };
    let folder = files::readable(&path)?;
    let shown = files::display(&folder);
    if !folder.metadata().map_err(at(&folder))?.is_dir() {
        return Err(Error::invalid(format!("{shown} is not a folder. `read-file` reads a file.")));
    }

    let (mut page, mut total, mut earlier) = (BinaryHeap::new(), 0, 0);
    for entry in entries(&folder).map_err(at(&folder))? {
        let entry = entry.map_err(at(&folder))?;
        total += 1;
        if Some(&entry.0) <= after.as_ref() {
            earlier += 1;
            continue;
        }
        if page.len() < PAGE {
            page.push(entry);
        } else if let Some(mut last) = page.peek_mut().filter(|last| entry < **last) {
            *last = entry;
        }
    }
    let page = page.into_sorted_vec();

    let mut lines = vec![format!("{shown} has {total} {}.", if total == 1 { "entry" } else { "entries" })];
    lines.extend(page.iter().map(|(name, kind)| one_line(name) + &details(&folder.join(name), *kind)));
    if let (Some((last, _)), left @ 1..) = (page.last(), total - earlier - page.len()) {
        lines.push(format!("[{left} more. To list them, call again with after={}.]", json!(last)));
    }
    Ok(lines.join("\n"))
}

fn granted() -> Result<String> {
    let describe = |folder: &files::Folder| {
        format!("{} ({})", folder.path, if folder.writable { "read and write" } else { "read only" })
    };
    let folders: Vec<_> = files::folders().iter().map(describe).collect();
    if folders.is_empty() {
        bail!("The user has not granted any folder yet.");
    }
    Ok(format!("The granted folders:\n{}", folders.join("\n")))
}

fn details(path: &Path, kind: Kind) -> String {
    let size_and_time = || {
        let metadata = path.symlink_metadata().ok()?;
        let mut details = format!("\t{} bytes", metadata.len());
        // The formatter takes the years 1970 to 9999.
        let in_range =
            |time: &std::time::SystemTime| time.duration_since(UNIX_EPOCH).is_ok_and(|age| age.as_secs() < 1 << 37);
        if let Some(time) = metadata.modified().ok().filter(in_range) {
            details += &format!("\t{}", humantime::format_rfc3339_seconds(time));
        }
        Some(details)
    };
    match kind {
        Kind::File => size_and_time().unwrap_or_default(),
        Kind::Folder => "/".into(),
        Kind::Link => "\tlink".into(),
        Kind::Special => "\tspecial file".into(),
    }
}
