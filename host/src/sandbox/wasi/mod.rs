//! The standard interfaces, and the few places where wasmbay is stricter than wasmtime.

mod buffers;
mod listing;

use super::State;
use crate::capability::files::to_guest;
use crate::model::text;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use wasmtime::component::{Linker, Resource, ResourceTable};
use wasmtime::{Result, StoreContextMut};
use wasmtime_wasi::filesystem::{Descriptor, Dir, WasiFilesystemCtxView, WasiFilesystemView};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    DescriptorFlags, ErrorCode, HostDescriptor, OpenFlags, PathFlags,
};
use wasmtime_wasi::{FsPerms, OpenMode};

type Context<'a> = StoreContextMut<'a, State>;
type Handle = Resource<Descriptor>;

/// The version under which wasmtime defines WASI. It serves every 0.2.x import.
const WASI: &str = "0.2.12";

pub fn link(linker: &mut Linker<State>) -> Result<()> {
    wasmtime_wasi::p2::add_to_linker_async(linker)?;
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)?;

    linker.allow_shadowing(true);
    // Many guests ask for these two and nothing else, so they build no WASI context.
    linker.instance(&format!("wasi:cli/environment@{WASI}"))?.func_wrap("get-environment", |store: Context, ()| {
        Ok((store.data().access.grants.env().map(|(name, value)| (name.to_owned(), value)).collect::<Vec<_>>(),))
    })?;
    linker.instance(&format!("wasi:random/insecure-seed@{WASI}"))?.func_wrap("insecure-seed", |_, ()| {
        let seed = || RandomState::new().hash_one(());
        Ok(((seed(), seed()),))
    })?;
    let mut preopens = linker.instance(&format!("wasi:filesystem/preopens@{WASI}"))?;
    preopens.func_wrap("get-directories", |mut store: Context, ()| Ok((directories(store.data_mut())?,)))?;

    let mut types = linker.instance(&format!("wasi:filesystem/types@{WASI}"))?;
    // A link would outlive the call, and lead the user's other programs out of the folder.
    types.func_wrap("[method]descriptor.symlink-at", |_, _: (Handle, String, String)| {
        Ok((Err::<(), _>(ErrorCode::NotPermitted),))
    })?;
    types.func_wrap_async("[method]descriptor.rename-at", |mut store: Context, paths| {
        Box::new(async move { Ok((rename(store.data_mut(), paths).await?,)) })
    })?;
    types.func_wrap_async("[method]descriptor.open-at", |mut store: Context, request| {
        Box::new(async move { Ok((open(store.data_mut(), request).await?,)) })
    })?;
    listing::link(&mut types)?;
    buffers::link(linker)?;
    linker.allow_shadowing(false);
    Ok(())
}

fn directories(state: &mut State) -> Result<Vec<(Handle, String)>> {
    let mut directories = Vec::new();
    for folder in state.folders().to_vec() {
        let Ok(handle) = folder.open() else { continue };
        let directory = match folder.writable {
            true => Dir::new(handle, FsPerms::ReadWrite, OpenMode::READ | OpenMode::WRITE, false),
            false => Dir::new(handle, FsPerms::ReadOnly, OpenMode::READ, false),
        };
        state.preopened.retain(|(handle, _)| handle.strong_count() > 0);
        state.preopened.push((Arc::downgrade(&directory.dir), folder.path.clone()));
        directories.push((state.table.push(Descriptor::Dir(directory))?, to_guest(&folder.path)));
    }
    Ok(directories)
}

async fn open(
    state: &mut State,
    (at, path_flags, path, open_flags, flags): (Handle, PathFlags, String, OpenFlags, DescriptorFlags),
) -> Result<Result<Handle, ErrorCode>> {
    let Some(directory) = directory(state, &at).cloned() else { return Ok(Err(ErrorCode::NotDirectory)) };
    if !state.access.may_open((&directory.dir, &path)) {
        return Ok(Err(ErrorCode::NotPermitted));
    }
    let writes =
        flags.contains(DescriptorFlags::WRITE) || open_flags.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE);
    let granted = state.preopened.iter().find(|(handle, _)| handle.as_ptr() == Arc::as_ptr(&directory.dir));
    if let Some((_, folder)) = granted.filter(|_| writes && directory.perms == FsPerms::ReadOnly) {
        // wasmtime refuses it below. This records the denial, with its remedy.
        _ = state.access.resolve_path(state.folders(), &text::clip(&folder.join(&path).to_string_lossy(), 4096), true);
    }
    // A FIFO can take the file's place meanwhile, and hold a thread for good. So the turn outlasts the call.
    let turn = state.access.grants.opens.clone().acquire_owned().await?;
    let opening = tokio::spawn(async move {
        let (_turn, mut table) = (turn, ResourceTable::new());
        let at = table.push(Descriptor::Dir(directory))?;
        let mut files = WasiFilesystemCtxView { ctx: &mut Default::default(), table: &mut table };
        let opened = files.open_at(at, path_flags, path, open_flags, flags).await?;
        FsResult::Ok(table.delete(opened)?)
    });
    to_guest_result(opening.await?.and_then(|opened| Ok(state.table.push(opened)?)))
}

async fn rename(
    state: &mut State,
    (from_dir, from, to_dir, to): (Handle, String, Handle, String),
) -> Result<Result<(), ErrorCode>> {
    if let [Some(from_dir), Some(to_dir)] =
        [&from_dir, &to_dir].map(|it| directory(state, it).filter(|it| it.perms == FsPerms::ReadWrite))
        && !state.access.prepare_rename((&from_dir.dir, &from), (&to_dir.dir, &to))
    {
        return Ok(Err(ErrorCode::Access));
    }
    to_guest_result(state.filesystem().rename_at(from_dir, from, to_dir, to).await)
}

fn directory<'a>(state: &'a State, handle: &Handle) -> Option<&'a Dir> {
    if let Ok(Descriptor::Dir(directory)) = state.table.get(handle) { Some(directory) } else { None }
}

/// An error code goes to the guest, and anything else traps.
fn to_guest_result<T>(result: FsResult<T>) -> Result<Result<T, ErrorCode>> {
    result.map(Ok).or_else(|error| error.downcast().map(Err))
}
