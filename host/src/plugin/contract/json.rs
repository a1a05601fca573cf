//! A plugin's JSON text. Parsed, a value takes up to a hundred times its text, so values are counted first.

use crate::model::limits;
use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

/// For all the JSON of one result or description.
pub struct Json {
    values_left: usize,
}

impl Json {
    pub fn new() -> Self {
        Self { values_left: limits::JSON_VALUES }
    }

    /// `problem` says what it means if the text is no `T`.
    pub fn parse<T: DeserializeOwned>(&mut self, text: &str, problem: &'static str) -> Result<T> {
        let left = self.values_left.checked_sub(values(text));
        self.values_left = left.with_context(|| format!("its JSON has more than {} values", limits::JSON_VALUES))?;
        serde_json::from_str(text).context(problem)
    }
}

/// Each value but the first follows a bracket or a comma that stands outside a string.
fn values(text: &str) -> usize {
    let (mut values, mut is_quoted, mut bytes) = (1, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            b',' | b'[' | b'{' if !is_quoted => values += 1,
            _ => {}
        }
    }
    values
}

#[test]
fn what_stands_in_a_string_is_no_value() {
    assert_eq!(values(r#"{"a,[": [1, "\",{", "\\"], "b": null}"#), 6);
}
