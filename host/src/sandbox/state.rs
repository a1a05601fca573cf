use super::{
    bindings::exports::wasmbay::plugin::tools,
    limiter::Limiter,
    output::{Capture, Log},
};
use crate::capability::{Access, Remedy, files::Folder};
use crate::model::limits;
use std::cell::OnceCell;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Weak};
use std::{fs::File, path::PathBuf};
use wasmtime::component::{Instance, ResourceTable};
use wasmtime_wasi::p2::pipe::MemoryInputPipe;
use wasmtime_wasi::{WasiCtx, WasiCtxBuilder, WasiCtxView, WasiView};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks, WasiHttpView};

/// The host's side of one instance. What a call does not use is never built.
pub struct State {
    pub(super) access: Watched,
    pub(super) made_ahead: Option<Instance>,
    /// Its contract's `tools`, if it has them, since finding them checks all their types.
    pub tools_ahead: Option<tools::Guest>,
    pub(super) limiter: Limiter,
    pub(super) table: ResourceTable,
    pub(super) notifications: usize,
    /// Which granted folder each handle that the guest got stands for.
    pub(super) preopened: Vec<(Weak<File>, PathBuf)>,
    log: OnceCell<Log>,
    folders: OnceCell<Vec<Folder>>,
    wasi: Option<Box<WasiCtx>>,
    http: Option<(WasiHttpCtx, Sender)>,
}

/// A call's access, which notes when it is used. Every import goes through it.
pub(super) struct Watched(Arc<Access>, AtomicBool);

impl Watched {
    pub fn was_used(&self) -> bool {
        self.1.load(Ordering::Relaxed)
    }
}

impl Deref for Watched {
    type Target = Arc<Access>;

    fn deref(&self) -> &Arc<Access> {
        self.1.store(true, Ordering::Relaxed);
        &self.0
    }
}

impl State {
    pub(super) fn new(access: Arc<Access>) -> Self {
        let mut table = ResourceTable::new();
        table.set_max_capacity(limits::HANDLES);
        let limiter = Limiter::new(access.grants.config.memory);
        Self {
            access: Watched(access, AtomicBool::new(false)),
            made_ahead: None,
            tools_ahead: None,
            limiter,
            table,
            notifications: 0,
            preopened: Vec::new(),
            log: OnceCell::new(),
            folders: OnceCell::new(),
            wasi: None,
            http: None,
        }
    }

    /// Gives an instance that was made ahead to a call, if it fits that call's memory limit.
    pub(super) fn adopt(&mut self, access: Arc<Access>) -> bool {
        self.access.0 = access;
        self.limiter.set_limit(self.access.grants.config.memory)
    }

    pub(super) fn no_access() -> Arc<Access> {
        static NOTHING: LazyLock<Arc<Access>> = LazyLock::new(|| Arc::new(Access::nothing()));
        NOTHING.clone()
    }

    /// Ends all that the guest has open, and lets go of its call. Returns how much memory is still to be freed.
    pub(super) fn release(&mut self) -> u64 {
        std::mem::replace(self, Self::new(Self::no_access())).limiter.used()
    }

    pub(super) fn log(&self) -> &Log {
        self.log.get_or_init(|| Log::new(self.access.grants.clone()))
    }

    pub(super) fn folders(&self) -> &[Folder] {
        self.folders.get_or_init(|| self.access.folders())
    }

    /// Gives a command its arguments and input, and captures its standard output and error.
    pub fn attach_console(&mut self, args: &[String], stdin: Vec<u8>) -> [Capture; 2] {
        let [mut stdout, mut stderr] = [false, true].map(|is_stderr| self.log().stream(is_stderr));
        let captures = [stdout.capture(), stderr.capture()];
        let mut wasi = self.wasi_builder();
        wasi.arg(&**self.access.plugin()).args(args).stdin(MemoryInputPipe::new(stdin)).stdout(stdout).stderr(stderr);
        self.wasi = Some(Box::new(wasi.build()));
        captures
    }

    /// After a failure. A guest that looked for folders and got none never names the path that it wanted.
    pub fn report_missing_folder(&self) {
        if self.folders.get().is_some_and(Vec::is_empty) {
            self.access.deny(
                "files",
                "open files, should it need any, as it has no folder".into(),
                Remedy::Grant(Vec::new()),
            );
        }
    }

    /// Empty standard input, and no sockets.
    fn wasi_builder(&self) -> WasiCtxBuilder {
        let mut wasi = WasiCtx::builder();
        wasi.stdout(self.log().stream(false))
            .stderr(self.log().stream(true))
            .max_random_size(limits::MESSAGE_BYTES as u64);
        wasi
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi.take().unwrap_or_else(|| Box::new(self.wasi_builder().build()));
        WasiCtxView { ctx: self.wasi.insert(wasi), table: &mut self.table }
    }
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        let (ctx, hooks) = self.http.get_or_insert_with(|| {
            let mut ctx = WasiHttpCtx::new();
            ctx.set_field_size_limit(limits::HTTP_HEADER_BYTES);
            (ctx, Sender(self.access.clone()))
        });
        WasiHttpCtxView { ctx, hooks, table: &mut self.table }
    }
}

struct Sender(Arc<Access>);

type Io = Box<dyn Future<Output = Result<(), Error>> + Send>;

impl WasiHttpHooks for Sender {
    /// The client derives it from the URL that was checked.
    fn set_host_header(&mut self) -> bool {
        false
    }

    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        limits::WRITE_BYTES
    }

    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        options: Option<RequestOptions>,
        io: Io,
    ) -> Box<dyn Future<Output = Result<(http::Response<WasiBody>, Io), Error>> + Send> {
        let response = self.0.clone().send(request, options.unwrap_or_default());
        Box::new(async move { Ok((response.await?, io)) })
    }
}
