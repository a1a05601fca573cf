use crate::entries::{Kind, entries, one_line};
use crate::{at, text::TextFile};
use memchr::{memchr_iter, memmem};
use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use wasmbay_sdk::{Error, Result, bail, call, files, tool};
use wildmatch::WildMatch;

const MAX_MATCHES: usize = 100;
const MAX_TIME: Duration = Duration::from_secs(15);
const EXCERPT_CHARS: usize = 200;
/// A longer line is searched in overlapping parts.
const LONG_LINE_BYTES: usize = 256 << 10;
const NOT_ENTERED: [&str; 4] = [".git", ".hg", ".svn", "node_modules"];

/// Finds files by name, by the text in them, or by both, in a folder and all below it.
/// Ignores letter case, and gives up to 100 matches.
#[tool(name = "search-files", read_only, open_world = false)]
pub fn search_files(
    /// The folder or file to search. Defaults to all granted folders.
    path: Option<String>,
    /// Part of a file's name, or a whole name with `*` and `?`, such as `*.md`.
    name: Option<String>,
    /// Text to find within a line. It is not a regular expression.
    #[schemars(length(max = 1000))]
    text: Option<String>,
) -> Result<String> {
    let [path, name, text] = [path, name, text].map(|value| value.filter(|value| !value.is_empty()));
    if name.is_none() && text.is_none() {
        return Err(Error::invalid("Give `name`, `text` or both."));
    } else if name.as_ref().is_some_and(|name| name.contains('/')) {
        return Err(Error::invalid("`name` matches a name without its folder. Give the folder as `path`."));
    } else if text.as_ref().is_some_and(|text| text.contains('\n')) {
        return Err(Error::invalid("`text` is matched within one line. Search for one line of it."));
    }
    let pattern = name.map(|name| if name.contains(['*', '?']) { name } else { format!("*{name}*") });
    let mut search = Search {
        name: WildMatch::new_case_insensitive(pattern.as_deref().unwrap_or("*")),
        text: text.map(|text| text.to_lowercase()),
        deadline: Instant::now() + MAX_TIME.min(call::time_left() / 2),
        folders: VecDeque::new(),
        matches: Vec::new(),
        skipped: BTreeMap::new(),
    };
    for root in roots(path)? {
        match root.metadata().map_err(at(&root))? {
            metadata if metadata.is_dir() => search.folders.push_back(root),
            metadata => search.visit(root, if metadata.is_file() { Kind::File } else { Kind::Special }),
        }
    }
    while !search.is_over()
        && let Some(folder) = search.folders.pop_front()
    {
        if search.enter(&folder).is_err() {
            search.skip("folders that could not be read", &folder);
        }
    }
    Ok(search.report())
}

fn roots(path: Option<String>) -> Result<Vec<PathBuf>> {
    let paths =
        path.map_or_else(|| files::folders().into_iter().map(|folder| folder.path).collect(), |path| vec![path]);
    let mut roots = paths.iter().map(|path| files::readable(path)).collect::<Result<Vec<_>>>()?;
    if roots.is_empty() {
        bail!("The user has not granted any folder yet.");
    }
    roots.sort();
    roots.dedup_by(|inner, outer| inner.starts_with(outer));
    Ok(roots)
}

struct Search {
    name: WildMatch,
    /// In lower case.
    text: Option<String>,
    deadline: Instant,
    folders: VecDeque<PathBuf>,
    /// The path, and the number and excerpt of the line.
    matches: Vec<(String, Option<(usize, String)>)>,
    /// For each reason, a count and the first path.
    skipped: BTreeMap<&'static str, (usize, String)>,
}

impl Search {
    fn is_over(&self) -> bool {
        self.matches.len() > MAX_MATCHES || Instant::now() > self.deadline
    }

    fn skip(&mut self, reason: &'static str, path: &Path) {
        self.skipped.entry(reason).or_insert_with(|| (0, one_line(&files::display(path)))).0 += 1;
    }

    fn enter(&mut self, folder: &Path) -> std::io::Result<()> {
        for entry in entries(folder)? {
            let (name, kind) = entry?;
            // Most entries end here, before the cost of a path and of a look at the clock.
            if kind == Kind::File && !self.name.matches(&name) {
                continue;
            } else if self.is_over() {
                break;
            }
            self.visit(folder.join(name), kind);
        }
        Ok(())
    }

    fn visit(&mut self, path: PathBuf, kind: Kind) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let named = self.name.matches(&name);
        if named && self.text.is_none() {
            self.matches.push((files::display(&path) + if kind == Kind::Folder { "/" } else { "" }, None));
        }
        match (kind, self.text.clone().filter(|_| named)) {
            (Kind::Folder, _) if NOT_ENTERED.contains(&&*name) => {
                self.skip("version control and node_modules folders, unless given as `path`", &path)
            }
            (Kind::Folder, _) => self.folders.push_back(path),
            (Kind::Link, _) => self.skip("links, which are not followed", &path),
            (Kind::Special, Some(_)) => self.skip("pipes, sockets and devices", &path),
            (Kind::File, Some(text)) => {
                self.scan(&path, &text).unwrap_or_else(|_| self.skip("files that could not be read as text", &path))
            }
            (_, None) => {}
        }
    }

    fn scan(&mut self, path: &Path, wanted: &str) -> Result<()> {
        let mut file = TextFile::open(path)?;
        let (mut text, mut number, mut last_match, mut more) = (String::new(), 1, 0, true);
        // The line whose start has been dropped from `text`.
        let mut cut_line = 0;
        while more && !self.is_over() {
            more = file.read(&mut text)?;
            let (end, resume) = match text.rfind('\n') {
                _ if !more => (text.len(), text.len()),
                Some(newline) => (newline + 1, newline + 1),
                None if text.len() < LONG_LINE_BYTES => continue,
                None => (text.len(), text.floor_char_boundary(text.len().saturating_sub(4 * wanted.len()))),
            };
            let lower = if text.is_ascii() { text[..end].to_ascii_lowercase() } else { text[..end].to_lowercase() };
            if memmem::find(lower.as_bytes(), wanted.as_bytes()).is_some() {
                for ((line, lower), number) in text[..end].lines().zip(lower.lines()).zip(number..) {
                    if let Some(found) =
                        lower.find(wanted).filter(|_| number > last_match && self.matches.len() <= MAX_MATCHES)
                    {
                        let excerpt = excerpt(line, lower[..found].chars().count(), number == cut_line);
                        self.matches.push((files::display(path), Some((number, excerpt))));
                        last_match = number;
                    }
                }
            }
            number += memchr_iter(b'\n', lower.as_bytes()).count();
            if resume < end {
                cut_line = number;
            }
            text.drain(..resume);
        }
        Ok(())
    }

    fn report(mut self) -> String {
        let stopped = self.is_over().then_some(match self.matches.len() > MAX_MATCHES {
            true => "[Stopped at 100 matches, and there are more. Narrow `path`, `name` or `text`.]",
            false => "[Stopped at the time limit, so matches may be missing. Narrow `path` or `name`.]",
        });
        self.matches.truncate(MAX_MATCHES);
        self.matches.sort();
        let describe = |(path, line): &(String, Option<(usize, String)>)| match line {
            Some((number, excerpt)) => format!("{}:{number}: {excerpt}", one_line(path)),
            None => one_line(path),
        };
        let mut lines: Vec<_> = self.matches.iter().map(describe).collect();
        if lines.is_empty() {
            lines.push("No matches.".into());
        }
        lines.extend(stopped.map(Into::into));
        lines.extend(
            self.skipped.iter().map(|(why, (count, first))| format!("[Skipped {why}: {count}, such as {first}]")),
        );
        lines.join("\n")
    }
}

/// The part of a line around the character at `position`, with `…` where it is cut.
fn excerpt(line: &str, position: usize, start_is_cut: bool) -> String {
    let start = if position < EXCERPT_CHARS / 2 { 0 } else { position - EXCERPT_CHARS / 4 };
    let mut chars = line.chars().skip(start);
    let part: String = chars.by_ref().take(EXCERPT_CHARS).collect();
    let dots = |cut| if cut { "…" } else { "" };
    format!("{}{}{}", dots(start > 0 || start_is_cut), part.trim(), dots(chars.next().is_some()))
}
