//! Directory listings, read a batch at a time. Wasmtime's hold the whole folder behind each handle.

use super::{Context, Handle, State};
use cap_primitives::fs::{DirEntry, ReadDir, read_base_dir};
use std::collections::VecDeque;
use tokio::task::spawn_blocking;
use wasmtime::Result;
use wasmtime::component::{LinkerInstance, Resource, ResourceType};
use wasmtime_wasi::filesystem::Descriptor;
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorType, DirectoryEntry, ErrorCode};

const BATCH: usize = 256;

struct Listing {
    batch: VecDeque<Result<DirectoryEntry, ErrorCode>>,
    /// `None` once the folder has been read to its end.
    rest: Option<ReadDir>,
}

pub fn link(types: &mut LinkerInstance<State>) -> Result<()> {
    types.resource("directory-entry-stream", ResourceType::host::<Listing>(), |mut store, index| {
        Ok(store.data_mut().table.delete(Resource::<Listing>::new_own(index)).map(drop)?)
    })?;
    types.func_wrap_async("[method]descriptor.read-directory", |mut store: Context, (folder,)| {
        Box::new(async move { Ok((start(store.data_mut(), folder).await?,)) })
    })?;
    types.func_wrap_async("[method]directory-entry-stream.read-directory-entry", |mut store: Context, (listing,)| {
        Box::new(async move { Ok((next(store.data_mut(), listing).await?,)) })
    })
}

async fn start(state: &mut State, folder: Handle) -> Result<Result<Resource<Listing>, ErrorCode>> {
    let Descriptor::Dir(folder) = state.table.get(&folder)? else { return Ok(Err(ErrorCode::NotDirectory)) };
    let folder = folder.dir.clone();
    Ok(match spawn_blocking(move || read_base_dir(&folder).map(read_batch)).await? {
        Ok(listing) => Ok(state.table.push(listing)?),
        Err(error) => Err(error.into()),
    })
}

async fn next(state: &mut State, listing: Resource<Listing>) -> Result<Result<Option<DirectoryEntry>, ErrorCode>> {
    let listing = state.table.get_mut(&listing)?;
    if listing.batch.is_empty()
        && let Some(rest) = listing.rest.take()
    {
        *listing = spawn_blocking(move || read_batch(rest)).await?;
    }
    Ok(listing.batch.pop_front().transpose())
}

fn read_batch(mut entries: ReadDir) -> Listing {
    let batch: VecDeque<_> = entries.by_ref().take(BATCH).map(|entry| describe(entry?)).collect();
    Listing { rest: (batch.len() == BATCH).then_some(entries), batch }
}

fn describe(entry: DirEntry) -> Result<DirectoryEntry, ErrorCode> {
    let name = entry.file_name().into_string().map_err(|_| ErrorCode::IllegalByteSequence)?;
    let known = |kind: cap_primitives::fs::FileType| match () {
        () if kind.is_dir() => Some(DescriptorType::Directory),
        () if kind.is_file() => Some(DescriptorType::RegularFile),
        () => kind.is_symlink().then_some(DescriptorType::SymbolicLink),
    };
    // Some file systems leave the type out of a listing.
    let kind = known(entry.file_type()?).or_else(|| known(entry.metadata().ok()?.file_type()));
    Ok(DirectoryEntry { name, type_: kind.unwrap_or(DescriptorType::Unknown) })
}
