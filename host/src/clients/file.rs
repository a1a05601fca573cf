//! wasmbay's entry in one client's file.

use super::{Client, Wanted};
use crate::config::{Home, disk, real_path};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs;
use std::path::PathBuf;

pub struct ClientFile {
    pub client: Client,
    pub path: PathBuf,
    pub is_project: bool,
}

/// What `install` added. The file cannot tell whether the braces around the entry were there before.
#[derive(Default, Serialize, Deserialize)]
struct Receipt {
    inserted: String,
    made_file: bool,
}

impl ClientFile {
    /// The file, if it held nothing but this entry.
    pub fn sample(&self, wanted: &Wanted) -> Result<String> {
        self.client.put_entry("", &wanted.merged_with(None)?, &mut String::new())
    }

    pub fn entry(&self) -> Result<Option<Value>> {
        self.entry_in(&self.read()?)
    }

    /// Fails if the client would not read the file.
    pub fn check(&self) -> Result<()> {
        self.client.syntax().check(&self.read()?).with_context(|| self.path.display().to_string())
    }

    /// Gives the entry as it was and as it is.
    pub fn install(&self, home: &Home, wanted: &Wanted) -> Result<(Option<Value>, Value)> {
        let (mut receipt, is_new) = (self.receipt(home), !self.path.exists());
        let (mut old, mut new) = (None, Value::Null);
        self.rewrite(|text| {
            old = self.entry_in(text)?;
            new = wanted.merged_with(old.as_ref())?;
            Ok((self.client.put_entry(text, &new, &mut receipt.inserted)?, Some(new.clone())))
        })?;
        if old.is_none() {
            receipt.made_file = is_new;
        }
        // Without a receipt the entry can still be removed, so a home that cannot be written is no failure.
        if old.as_ref() != Some(&new) {
            _ = disk::replace(&self.receipt_path(home), &serde_json::to_vec(&receipt)?);
        }
        Ok((old, new))
    }

    /// Gives the entry that it removed.
    pub fn uninstall(&self, home: &Home) -> Result<Option<Value>> {
        let Some(entry) = self.entry()? else { return Ok(None) };
        let receipt = self.receipt(home);
        self.rewrite(|text| Ok((self.client.remove_entry(text, &receipt.inserted)?, None)))?;
        _ = fs::remove_file(self.receipt_path(home));
        if receipt.made_file && fs::symlink_metadata(&self.path).is_ok_and(|file| file.is_file() && file.len() == 0) {
            fs::remove_file(&self.path).with_context(|| format!("cannot delete {}", self.path.display()))?;
        }
        Ok(Some(entry))
    }

    fn read(&self) -> Result<String> {
        let is_special = fs::metadata(&self.path).is_ok_and(|found| !found.is_file());
        ensure!(!is_special, "{} is not a regular file", self.path.display());
        disk::read_text(&self.path)
    }

    /// `change` gives the new text and the entry that it should hold. Nothing else may differ.
    fn rewrite(&self, change: impl FnOnce(&str) -> Result<(String, Option<Value>)>) -> Result<()> {
        let shown = self.path.display();
        ensure!(self.path.exists() || !self.path.is_symlink(), "{shown} is a link to nothing; mend or delete the link");
        self.read()?;
        disk::rewrite(&self.path, |old| {
            let (new, entry) = change(old)?;
            let is_sound = self.client.split(&new).ok() == Some((entry, self.client.split(old)?.1));
            ensure!(is_sound, "cannot edit {shown} without changing more than wasmbay's entry; edit it by hand");
            Ok(new)
        })
        .map(drop)
    }

    fn entry_in(&self, text: &str) -> Result<Option<Value>> {
        Ok(self.client.split(text).with_context(|| self.path.display().to_string())?.0)
    }

    fn receipt(&self, home: &Home) -> Receipt {
        serde_json::from_slice(&fs::read(self.receipt_path(home)).unwrap_or_default()).unwrap_or_default()
    }

    fn receipt_path(&self, home: &Home) -> PathBuf {
        let name = blake3::hash(real_path(&self.path).as_os_str().as_encoded_bytes());
        home.data().join("installs").join(&name.to_hex()[..32])
    }
}
