//! Compiled plugins on disk, shared by hosts that run side by side.
//!
//! An entry is one file, named after the hash of its source and the engine's settings:
//! native code, the description, then a footer with their lengths and hashes.

mod failures;
mod prune;
mod trail;

use super::Sandbox;
use crate::config::disk::{self, age};
use crate::model::VERSION;
use crate::platform;
use anyhow::{Context, Result, ensure};
use blake3::Hash;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash as _, Hasher};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};
use tempfile::NamedTempFile;
use wasmtime::component::Component;

/// Raise it when an entry's layout, or the way a description is made, changes within a version.
const FORMAT: u32 = 3;
const FOOTER_BYTES: u64 = 8 + 32 + 32;
const DAY: Duration = Duration::from_secs(24 * 3600);
/// How long another host's compiler is waited for. That host may be suspended.
const SHARED_COMPILE_WAIT: Duration = Duration::from_secs(30);

pub struct Cache {
    folder: PathBuf,
    salt: String,
}

/// An entry held open, so that pruning cannot take it away.
pub struct Entry {
    file: File,
    /// Leads to that very file.
    path: PathBuf,
    code_bytes: u64,
    code_hash: Hash,
}

impl Cache {
    pub fn new(folder: PathBuf, sandbox: &Sandbox) -> Self {
        let mut engine = DefaultHasher::new();
        sandbox.engine.precompile_compatibility_hash().hash(&mut engine);
        Self { folder, salt: format!("{VERSION} {FORMAT} {:x}", engine.finish()) }
    }

    pub fn key(&self, bytes: &[u8]) -> Hash {
        blake3::Hasher::new().update(self.salt.as_bytes()).update(bytes).finalize()
    }

    /// The entry and its description.
    pub fn open(&self, key: Hash) -> Result<(Entry, Vec<u8>)> {
        Entry::read(File::open(self.entry_path(key))?, self.entry_path(key))
    }

    pub fn discard(&self, key: Hash) {
        _ = fs::remove_file(self.entry_path(key));
    }

    /// Has `write` fill a new entry, unless another host is just making it. If the cache cannot take the
    /// entry, it lives only as long as this process.
    pub async fn create<F: Future<Output = Result<()>>>(
        &self,
        key: Hash,
        write: impl Fn(File) -> F,
    ) -> Result<(Entry, Vec<u8>)> {
        let staged = self.claim(key).await;
        if let Ok(made_meanwhile) = self.open(key) {
            return Ok(made_meanwhile);
        }
        if let Ok(mut staged) = staged {
            match write(staged.as_file().try_clone()?).await {
                Ok(()) => match staged.persist(self.entry_path(key)) {
                    Ok(file) => return Entry::read(file, self.entry_path(key)),
                    Err(failed) => tracing::debug!("cannot add to the cache: {failed}"),
                },
                // Nothing is written before the compiler has succeeded.
                Err(error) if staged.stream_position()? == 0 && staged.write_all(&[0]).is_ok() => return Err(error),
                Err(_) => tracing::warn!("{} is full, so each start compiles again", self.folder.display()),
            }
        }
        let (file, path) = scratch_file().context("neither the cache nor the temporary folder can be written")?;
        write(file.try_clone()?).await?;
        Entry::read(file, path)
    }

    /// The file in which to stage an entry, once no other host is staging the same one.
    async fn claim(&self, key: Hash) -> io::Result<NamedTempFile> {
        let (started, name) = (Instant::now(), &key.to_hex()[..40]);
        while started.elapsed() < SHARED_COMPILE_WAIT {
            match disk::stage_as(&self.folder, name) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists && !platform::IS_WINDOWS => {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
                Ok(staged) => return Ok(staged),
                Err(_) => break,
            }
        }
        disk::stage_in(&self.folder)
    }

    fn entry_path(&self, key: Hash) -> PathBuf {
        self.path(key, "cwasm")
    }

    fn path(&self, key: Hash, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", &key.to_hex()[..40]))
    }
}

/// On Windows it stays behind, since code is mapped by its file's name there.
fn scratch_file() -> io::Result<(File, PathBuf)> {
    if platform::IS_WINDOWS {
        return Ok(NamedTempFile::new()?.keep()?);
    }
    Ok((platform::memory_file().map_or_else(tempfile::tempfile, Ok)?, PathBuf::new()))
}

impl Entry {
    pub fn write(mut to: impl Write, code: &[u8], description: &[u8]) -> io::Result<()> {
        let (code_hash, description_hash) = (blake3::hash(code), blake3::hash(description));
        let parts: [&[u8]; 5] =
            [code, description, &(code.len() as u64).to_le_bytes(), code_hash.as_bytes(), description_hash.as_bytes()];
        parts.iter().try_for_each(|part| to.write_all(part))?;
        to.flush()
    }

    fn read(mut file: File, path: PathBuf) -> Result<(Self, Vec<u8>)> {
        let metadata = file.metadata()?;
        let (mut code_bytes, mut code_hash, mut description_hash) = ([0; 8], [0; 32], [0; 32]);
        let footer_start = file.seek(SeekFrom::End(-(FOOTER_BYTES as i64)))?;
        let mut footer = io::BufReader::with_capacity(FOOTER_BYTES as usize, &file);
        [&mut code_bytes[..], &mut code_hash, &mut description_hash]
            .into_iter()
            .try_for_each(|field| footer.read_exact(field))?;
        let code_bytes = u64::from_le_bytes(code_bytes);
        ensure!(code_bytes <= footer_start, "the entry is damaged");

        let mut description = vec![0; (footer_start - code_bytes) as usize];
        file.seek(SeekFrom::Start(code_bytes))?;
        file.read_exact(&mut description)?;
        ensure!(blake3::hash(&description) == description_hash, "the entry is damaged");

        // The lock tells pruning that the entry is in use, and the time that it was.
        _ = file.try_lock_shared();
        if age(&metadata) > DAY {
            _ = file.set_modified(SystemTime::now());
        }
        let path = platform::lasting_path(&file, path);
        Ok((Self { file, path, code_bytes, code_hash: code_hash.into() }, description))
    }

    /// Checks the code, and maps it. The caller must not do this on two threads at once.
    pub fn map(&self, sandbox: &Sandbox) -> Result<Component> {
        (&self.file).rewind()?;
        let hash = blake3::Hasher::new().update_reader((&self.file).take(self.code_bytes))?.finalize();
        ensure!(hash == self.code_hash, "the entry is damaged");
        // SAFETY: the code is what this engine's compiler wrote, in a folder private to the user,
        // and entries are replaced by renaming, never changed in place.
        unsafe {
            // A disk that is mounted `noexec` lets no file be mapped as code.
            Component::deserialize_file(&sandbox.engine, &self.path)
                .or_else(|_| Ok(Component::deserialize(&sandbox.engine, fs::read(&self.path)?)?))
        }
    }
}
