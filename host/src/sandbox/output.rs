//! What a guest prints and logs. It goes to the host's log, never to the protocol stream.
//! A command's output is captured for its result.

use super::dev_log;
use crate::capability::Grants;
use crate::model::{limits, text};
use bytes::Bytes;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::{cell::OnceCell, fs::File, io::Write};
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError, StreamResult};

/// How much of the end of standard error is kept, for a crash's message.
const TAIL_BYTES: usize = 4096;
const LINE_BYTES: usize = 4096;
/// What a line counts beyond its text, so that empty ones are not free.
const LINE_OVERHEAD: usize = 64;

#[derive(Clone)]
pub struct Log(Arc<Mutex<Lines>>);

struct Lines {
    grants: Arc<Grants>,
    /// Looked for at the first line, so that a silent call pays nothing.
    dev_log: OnceCell<Option<File>>,
    budget: usize,
    partial: Vec<u8>,
    tail: Vec<u8>,
}

impl Log {
    pub fn new(grants: Arc<Grants>) -> Self {
        let (dev_log, partial, tail) = Default::default();
        Self(Arc::new(Mutex::new(Lines { grants, dev_log, budget: limits::LOG_BYTES, partial, tail })))
    }

    /// Logs a message. Returns `false` once the call has used up its share.
    pub fn message(&self, message: &str) -> bool {
        self.0.lock().unwrap().emit(message)
    }

    pub fn stream(&self, is_stderr: bool) -> Stream {
        Stream { log: self.clone(), is_stderr, capture: None }
    }

    pub fn stderr_tail(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap().tail).into()
    }
}

impl Lines {
    fn emit(&mut self, line: &str) -> bool {
        if self.budget == 0 {
            return false;
        }
        let line = text::clip(line.trim_end(), LINE_BYTES);
        let Grants { plugin, shared, .. } = &*self.grants;
        tracing::info!(%plugin, "{}", text::line(&line));
        if let Some(mut file) = self.dev_log.get_or_init(|| dev_log::writer(shared.dev_logs.as_ref()?, plugin)).as_ref()
        {
            _ = file.write_all(format!("{}\n", text::lines(&line)).as_bytes());
        }
        self.budget = self.budget.saturating_sub(line.len() + LINE_OVERHEAD);
        if self.budget == 0 {
            tracing::warn!(%plugin, "the rest of this call's output is left out");
        }
        true
    }

    fn flush(&mut self) {
        let line = std::mem::take(&mut self.partial);
        if !line.trim_ascii().is_empty() {
            self.emit(&String::from_utf8_lossy(&line));
        }
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.flush();
    }
}

#[derive(Clone)]
pub struct Stream {
    log: Log,
    is_stderr: bool,
    capture: Option<Capture>,
}

/// All that was written to a stream, or `None` once that is more than a result may hold.
#[derive(Clone)]
pub struct Capture(Arc<Mutex<Option<Vec<u8>>>>);

impl Capture {
    pub fn finish(self) -> Option<Vec<u8>> {
        self.0.lock().unwrap().take()
    }

    fn keep(&self, bytes: &[u8]) -> std::io::Result<()> {
        let mut kept = self.0.lock().unwrap();
        kept.take_if(|kept| kept.len() + bytes.len() > limits::MESSAGE_BYTES);
        kept.as_mut().map(|kept| kept.extend(bytes)).ok_or(std::io::ErrorKind::FileTooLarge.into())
    }
}

impl Stream {
    /// From here on, what is written goes to the capture instead of the log.
    pub fn capture(&mut self) -> Capture {
        self.capture.insert(Capture(Arc::new(Mutex::new(Some(Vec::new()))))).clone()
    }

    fn take(&self, bytes: &[u8]) -> std::io::Result<()> {
        let mut lines = self.log.0.lock().unwrap();
        if self.is_stderr {
            lines.tail.extend(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
            let excess = lines.tail.len().saturating_sub(TAIL_BYTES);
            lines.tail.drain(..excess);
        }
        if let Some(capture) = &self.capture {
            return capture.keep(bytes);
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if lines.budget == 0 {
                break;
            }
            lines.partial.extend(piece);
            if piece.ends_with(b"\n") || lines.partial.len() >= LINE_BYTES {
                lines.flush();
            }
        }
        Ok(())
    }
}

impl IsTerminal for Stream {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Stream {
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

impl OutputStream for Stream {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.take(&bytes).map_err(|error| StreamError::Trap(error.into()))
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(limits::WRITE_BYTES)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Stream {
    async fn ready(&mut self) {}
}

impl AsyncWrite for Stream {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<std::io::Result<usize>> {
        Poll::Ready(self.take(bytes).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<std::io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<std::io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
