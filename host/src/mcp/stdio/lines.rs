//! Cutting the input into lines, in bounded memory.

use bytes::{Bytes, BytesMut};
use std::time::Instant;
use tokio::io::{AsyncRead, AsyncReadExt};

const READ_BYTES: usize = 64 << 10;
/// How much of each end of an overlong line is kept, to find its id in.
const ENDS_BYTES: usize = 256;

#[derive(Debug, PartialEq)]
pub enum Line {
    Whole(Bytes),
    TooLong { head: Vec<u8>, tail: Vec<u8> },
}

pub struct Lines<R> {
    input: R,
    limit: usize,
    buffer: BytesMut,
    /// How much of the buffer is known to hold no line feed.
    searched: usize,
    /// The start of the overlong line that is being skipped.
    skipping: Option<Vec<u8>>,
    has_ended: bool,
    /// When the last read ended.
    pub read_at: Instant,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(input: R, limit: usize) -> Self {
        Self {
            input,
            limit,
            buffer: BytesMut::new(),
            searched: 0,
            skipping: None,
            has_ended: false,
            read_at: Instant::now(),
        }
    }

    /// Nothing is lost if the future is dropped. A last line needs no line feed.
    pub async fn next(&mut self) -> Option<Line> {
        loop {
            let end = memchr::memchr(b'\n', &self.buffer[self.searched..]).map(|at| self.searched + at + 1);
            if let Some(end) = end.or((self.has_ended && !self.buffer.is_empty()).then_some(self.buffer.len())) {
                return Some(self.take(end));
            }
            if self.has_ended {
                return None;
            }
            // One more byte may be the carriage return.
            if self.buffer.len() > self.limit + 1 || self.skipping.is_some() {
                self.skipping.get_or_insert_with(|| head(&self.buffer));
                self.buffer = tail(&self.buffer).as_slice().into();
            }
            self.searched = self.buffer.len();
            if self.buffer.capacity() - self.buffer.len() < READ_BYTES / 16 {
                self.buffer.reserve(READ_BYTES);
            }
            self.has_ended = !matches!(self.input.read_buf(&mut self.buffer).await, Ok(1..));
            self.read_at = Instant::now();
        }
    }

    fn take(&mut self, end: usize) -> Line {
        let line = self.buffer.split_to(end).freeze();
        self.searched = 0;
        if end > 16 * READ_BYTES {
            // Lets go of the large allocation.
            self.buffer = self.buffer[..].into();
        }
        let content = line.strip_suffix(b"\n").unwrap_or(&line);
        match self.skipping.take() {
            None if content.strip_suffix(b"\r").unwrap_or(content).len() <= self.limit => Line::Whole(line),
            start => Line::TooLong { head: start.unwrap_or_else(|| head(&line)), tail: tail(&line) },
        }
    }
}

fn head(bytes: &[u8]) -> Vec<u8> {
    bytes[..bytes.len().min(ENDS_BYTES)].into()
}

fn tail(bytes: &[u8]) -> Vec<u8> {
    bytes[bytes.len().saturating_sub(ENDS_BYTES)..].into()
}
