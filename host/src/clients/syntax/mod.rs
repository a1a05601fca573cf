//! Editing the text of a client's file, and keeping every byte that the edit is not about.

mod jsonc;
mod surrogates;
mod toml;

pub use jsonc::Jsonc;
pub use toml::Toml;

use anyhow::Result;
use serde_json::Value;
use std::ops::Range;

/// `servers` is the key that holds the client's servers. The edits take text that `parse` accepts.
pub trait Syntax {
    /// An object, which is empty for an empty file.
    fn parse(&self, text: &str, servers: &str) -> Result<Value>;

    /// Fails if the client is stricter than `parse`, and would not read this.
    fn check(&self, _text: &str) -> Result<()> {
        Ok(())
    }

    /// The one piece of text that adds wasmbay's entry, and where it goes.
    fn insertion(&self, text: &str, servers: &str, entry: &Value) -> Result<(usize, String)>;

    /// Sets a key of the object at `parent`.
    fn set(&self, text: &str, parent: &[&str], key: &str, value: &Value) -> Result<String>;

    fn remove(&self, text: &str, parent: &[&str], key: &str) -> Result<String>;
}

pub fn splice(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

/// `lines` with the line ends of `text`.
fn with_line_ends_of(text: &str, lines: &str) -> String {
    if text.contains("\r\n") { lines.replace('\n', "\r\n") } else { lines.into() }
}

fn is_empty(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').is_empty()
}

/// What must come before a new line that is put after `text`.
fn line_break_after(text: &str) -> &'static str {
    if is_empty(text) || text.ends_with('\n') { "" } else { "\n" }
}
