//! Putting wasmbay's entry into the text of a client's file, and taking it out.

use super::syntax::splice;
use super::{Client, NAME};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// `inserted` is the piece of text that an earlier edit added, or else empty.
impl Client {
    /// wasmbay's entry, and all the rest.
    pub(super) fn split(self, text: &str) -> Result<(Option<Value>, Value)> {
        let key = self.servers_key();
        let mut document = self.syntax().parse(text, key)?;
        let servers = document.as_object_mut().expect("a document is an object").entry(key).or_insert(json!({}));
        let entry = servers.as_object_mut().with_context(|| format!("`{key}` must hold servers by name"))?.remove(NAME);
        ensure!(entry.as_ref().is_none_or(Value::is_object), "`{NAME}` under `{key}` must hold keys such as `command`");
        Ok((entry, document))
    }

    pub(super) fn put_entry(self, text: &str, new: &Value, inserted: &mut String) -> Result<String> {
        let without = match self.split(text)?.0 {
            None => text.into(),
            Some(old) if old == *new => return Ok(text.into()),
            Some(old) => match self.undo(text, &old, inserted) {
                Some(without) => without,
                None => return self.update(text, &old, new),
            },
        };
        let (text, piece) = self.insert(&without, new)?;
        *inserted = piece;
        Ok(text)
    }

    pub(super) fn remove_entry(self, text: &str, inserted: &str) -> Result<String> {
        let undone = self.split(text)?.0.and_then(|entry| self.undo(text, &entry, inserted));
        undone.map_or_else(|| self.syntax().remove(text, &[self.servers_key()], NAME), Ok)
    }

    /// The new text, and the piece that was inserted.
    fn insert(self, text: &str, entry: &Value) -> Result<(String, String)> {
        let (at, piece) = self.syntax().insertion(text, self.servers_key(), entry)?;
        Ok((splice(text, at..at, &piece), piece))
    }

    /// The text without what was inserted, if inserting the entry there gives this very text.
    fn undo(self, text: &str, entry: &Value, inserted: &str) -> Option<String> {
        let at = text.rfind(inserted)?;
        let without = splice(text, at..at + inserted.len(), "");
        (self.insert(&without, entry).ok()?.0 == text).then_some(without)
    }

    /// Changes the keys that differ, and leaves the user's other keys and comments.
    fn update(self, text: &str, old: &Value, new: &Value) -> Result<String> {
        let (syntax, path) = (self.syntax(), [self.servers_key(), NAME]);
        let mut text = text.to_owned();
        for (key, value) in new.as_object().into_iter().flatten().filter(|(key, value)| old.get(key) != Some(value)) {
            text = syntax.set(&text, &path, key, value)?;
        }
        for (key, _) in old.as_object().into_iter().flatten().filter(|(key, _)| new.get(key).is_none()) {
            text = syntax.remove(&text, &path, key)?;
        }
        Ok(text)
    }
}
