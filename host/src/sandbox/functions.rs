//! The compiled functions of a plugin's last build. A rebuilt Python or JavaScript plugin is almost
//! all the same interpreter. Only files of one name share them, so that no plugin has a hand in another's code.
//!
//! The file holds each function's key, length and bytes, and then the hash of them all.

use crate::config::disk;
use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{fmt, fs, io};

type Key = [u8; 32];

pub struct Functions {
    file: PathBuf,
    bytes: Vec<u8>,
    index: HashMap<Key, Range<usize>>,
    /// Those of this build, with their bytes unless the file has them.
    used: Mutex<HashMap<Key, Option<Vec<u8>>>>,
}

impl Functions {
    /// A missing or damaged file holds none.
    pub fn read(file: PathBuf) -> Self {
        let bytes = fs::read(&file).unwrap_or_default();
        Self { index: index(&bytes).unwrap_or_default(), file, bytes, used: Mutex::default() }
    }

    /// Replaces the file, unless it has nine in ten of this build's functions.
    pub fn write(&self) -> io::Result<()> {
        let used = self.used.lock().unwrap();
        if used.values().flatten().count() * 10 <= used.len() {
            return fs::File::options().append(true).open(&self.file)?.set_modified(std::time::SystemTime::now());
        }
        let mut bytes = Vec::new();
        for (key, new) in used.iter() {
            let function = new.as_deref().unwrap_or_else(|| &self.bytes[self.index[key].clone()]);
            [key, &(function.len() as u64).to_le_bytes()[..], function].iter().for_each(|part| bytes.extend(*part));
        }
        bytes.extend(blake3::hash(&bytes).as_bytes());
        disk::replace_unsynced(&self.file, &bytes)
    }
}

fn index(bytes: &[u8]) -> Option<HashMap<Key, Range<usize>>> {
    let (functions, _) = bytes.split_last_chunk().filter(|(functions, hash)| blake3::hash(functions) == **hash)?;
    let (mut index, mut end) = (HashMap::new(), 0);
    while let Some((key, rest)) = functions.get(end..)?.split_first_chunk() {
        let (length, rest) = rest.split_first_chunk()?;
        let start = functions.len() - rest.len();
        end = start.checked_add(u64::from_le_bytes(*length) as usize)?;
        index.insert(*key, start..end);
    }
    Some(index)
}

impl wasmtime::CacheStore for Functions {
    fn get(&self, key: &[u8]) -> Option<Cow<'_, [u8]>> {
        let (key, range) = self.index.get_key_value(key)?;
        self.used.lock().unwrap().insert(*key, None);
        Some(self.bytes[range.clone()].into())
    }

    fn insert(&self, key: &[u8], function: Vec<u8>) -> bool {
        key.try_into().map(|key| self.used.lock().unwrap().insert(key, Some(function))).is_ok()
    }
}

impl fmt::Debug for Functions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.fmt(formatter)
    }
}
