//! Keeping other people's text harmless in a log, a terminal or a command line.

use crate::platform::IS_WINDOWS;
use std::borrow::Cow;

/// The text on one line, with control characters and direction overrides escaped.
pub fn line(text: &str) -> Cow<'_, str> {
    escape(text, &[])
}

/// Like [`line`], but it keeps line feeds and tabs.
pub fn lines(text: &str) -> Cow<'_, str> {
    escape(text, &['\n', '\t'])
}

fn escape<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let is_unsafe = |c: char| (c.is_control() || is_deceptive(c)) && !kept.contains(&c);
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// Direction marks and overrides, line separators, and tags, which spell text that only a model sees.
fn is_deceptive(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{e0000}'..='\u{e007f}')
}

/// At most `bytes` of the text, with an ellipsis if there was more.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes { text.into() } else { format!("{}…", &text[..text.floor_char_boundary(bytes)]).into() }
}

/// `line 2, column 5`, for a byte's offset in the text.
pub fn position(text: &str, offset: usize) -> String {
    let before = &text[..text.floor_char_boundary(offset)];
    let column = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}').chars().count() + 1;
    format!("line {}, column {column}", before.matches('\n').count() + 1)
}

/// The known word that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = clip(word, 100).to_lowercase();
    let scored = known.into_iter().map(|known| (strsim::jaro_winkler(&word, &known.to_lowercase()), known));
    scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
}

/// ` Did you mean `x`?`, or nothing.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, known).map(|known| format!(" Did you mean `{}`?", line(known))).unwrap_or_default()
}

/// The words as a command that a shell splits into the same words.
pub fn command<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = |word: S| {
        let word = line(word.as_ref());
        if word.chars().all(|c| c.is_alphanumeric() || "-_./:=@".contains(c) || IS_WINDOWS && c == '\\')
            && !word.is_empty()
        {
            word.into_owned()
        } else if IS_WINDOWS {
            format!("'{}'", word.replace('\'', "''"))
        } else {
            shlex::try_quote(&word).expect("NUL was escaped").into_owned()
        }
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}
