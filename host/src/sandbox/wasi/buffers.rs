//! Bounds on what the host keeps behind a handle, where wasmtime keeps whatever it is given.

use super::{Context, State, WASI};
use crate::model::limits;
use wasmtime::component::{Linker, Resource};
use wasmtime::{Result, ensure};
use wasmtime_wasi::p2::DynOutputStream;
use wasmtime_wasi::p2::bindings::io::streams::{Host, HostOutputStream};
use wasmtime_wasi_http::WasiHttpView;
use wasmtime_wasi_http::p2::bindings::http::types::{HostOutgoingRequest, Method, OutgoingRequest};

/// An HTTP method, or a host with its port.
const NAME_BYTES: usize = 1024;

type Request = Resource<OutgoingRequest>;

pub fn link(linker: &mut Linker<State>) -> Result<()> {
    let mut streams = linker.instance(&format!("wasi:io/streams@{WASI}"))?;
    let write = |mut store: Context, (stream, bytes): (Resource<DynOutputStream>, Vec<u8>)| {
        ensure!(bytes.len() <= limits::WRITE_BYTES, "it wrote more to a stream than `check-write` allows");
        let table = &mut store.data_mut().table;
        let written = HostOutputStream::write(table, stream, bytes);
        Ok((written.map(Ok).or_else(|error| table.convert_stream_error(error).map(Err))?,))
    };
    streams.func_wrap("[method]output-stream.write", write)?;

    let mut types = linker.instance(&format!("wasi:http/types@{WASI}"))?;
    let set_method = |mut store: Context, (request, method): (Request, Method)| match method {
        Method::Other(name) if name.len() > NAME_BYTES => Ok((Err(()),)),
        method => Ok((store.data_mut().http().set_method(request, method)?,)),
    };
    types.func_wrap("[method]outgoing-request.set-method", set_method)?;
    let set_authority = |mut store: Context, (request, authority): (Request, Option<String>)| match authority {
        Some(name) if name.len() > NAME_BYTES => Ok((Err(()),)),
        authority => Ok((store.data_mut().http().set_authority(request, authority)?,)),
    };
    types.func_wrap("[method]outgoing-request.set-authority", set_authority)
}
