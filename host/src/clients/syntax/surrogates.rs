//! JavaScript writes half of a character as an escape such as `\ud83d`, where it has cut a string.
//! That is valid JSON, but jsonc-parser refuses it, since no Rust string can hold it.

/// Takes the place of `\u`. It is unassigned in Unicode, and as long, so every offset stays true.
const MARK: &str = "\u{378}";

/// The text with each lone surrogate's escape turned into plain characters.
pub fn hide(text: &str) -> String {
    let (mut hidden, mut at) = (text.to_owned(), 0);
    if text.contains(MARK) {
        return hidden;
    }
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix(r"\u")?, 16).ok();
    while let Some(found) = memchr::memchr(b'\\', text.as_bytes().get(at..).unwrap_or_default()) {
        at += found;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 6,
            (Some(0xD800..0xE000), _) => hidden.replace_range(at..at + MARK.len(), MARK),
            _ => {}
        }
        at += 2;
    }
    hidden
}

pub fn show(hidden: &str) -> String {
    hidden.replace(MARK, r"\u")
}
