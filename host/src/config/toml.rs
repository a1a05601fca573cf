//! Reading TOML, with errors that name the place and the likely fix.

use super::pasted;
use crate::model::text;
use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use std::path::Path;

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml_edit::de::from_str(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        anyhow!("{}: {}{}", text::position(text, at), text::line(&explain(error.message())), pasted::hint(text, at))
    })
}

/// The same, for the text of the file at `path`.
pub fn parse_file<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    parse(text).map_err(|error| anyhow!("{}, {error}", path.display()))
}

/// Adds the likely fix to the parser's message.
fn explain(message: &str) -> String {
    // serde writes: unknown field `x`, expected one of `a`, `b`
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(word) if message.starts_with("unknown ") => match text::nearest(word, quoted) {
            Some(known) if message.starts_with("unknown field") => {
                format!("unknown key `{word}`; did you mean `{known}`?")
            }
            Some(known) => format!("unknown value `{word}`; did you mean `{known}`?"),
            None => message.replacen("unknown field", "unknown key", 1).replacen("unknown variant", "unknown value", 1),
        },
        // The value may be a secret, and this message reaches the log and the model.
        _ if message.starts_with("invalid type: string") => {
            explain(&format!("found text, expected {}", message.rsplit(", expected ").next().unwrap_or_default()))
        }
        _ if message.contains("escape") || message.contains("unicode") => {
            format!(r"{message}; put a Windows path in single quotes, as in 'C:\notes'")
        }
        _ if message.ends_with("expected a sequence") => message.replace("a sequence", r#"a list, such as ["…"]"#),
        _ => message.replacen("missing field", "missing key", 1).replacen("expected u32", "expected a whole number", 1),
    }
}
