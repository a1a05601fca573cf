//! What comes along when a config is copied from a web page, and what a parser's message does not name.

/// Words to add to the message for an error at this byte, or nothing.
pub fn hint(text: &str, offset: usize) -> &'static str {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |at| at + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    // Inside a string or a comment, these characters are no fault.
    let code = line.split('#').next().unwrap_or_default();
    let holds = |characters: &[char]| code.split(['"', '\'']).step_by(2).any(|bare| bare.contains(characters));
    if line.trim_start_matches(['\u{feff}', ' ']).starts_with("```") {
        "; delete the lines with ```, which are Markdown"
    } else if holds(&['“', '”', '„', '‘', '’']) {
        "; this line has curly quotes, so retype them as \""
    } else if holds(&['\u{a0}', '\u{202f}', '\u{3000}', '\u{200b}']) {
        "; this line has a no-break or other special space, so retype its spaces"
    } else {
        ""
    }
}
