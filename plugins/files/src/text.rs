//! A file as text, a piece at a time: UTF-8, or UTF-16 after a byte-order mark.

use crate::at;
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use wasmbay_sdk::{Error, Result, bail, files};

/// The most that one WASI read returns.
const PIECE: usize = 64 << 10;

pub struct TextFile<'a> {
    path: &'a Path,
    file: File,
    decoder: Decoder,
    /// Read, but not decoded yet.
    bytes: Vec<u8>,
    /// The byte at which the text begins.
    start: u64,
}

impl<'a> TextFile<'a> {
    /// The path must be a regular file's: opening a FIFO would wait for ever.
    pub fn open(path: &'a Path) -> Result<Self> {
        let mut file = File::open(path).map_err(at(path))?;
        let mut bytes = read_piece(&mut file).map_err(at(path))?;
        let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        bytes.drain(..mark);
        Ok(Self { path, file, decoder: encoding.new_decoder_without_bom_handling(), bytes, start: mark as u64 })
    }

    /// The first bytes, until the first `read`.
    pub fn head(&self) -> &[u8] {
        &self.bytes
    }

    /// Moves the start of the text, before the first `read`.
    pub fn start_at(&mut self, offset: u64) -> Result<()> {
        if offset <= self.start {
            return Ok(());
        }
        self.start = self.file.seek(SeekFrom::Start(offset)).map_err(at(self.path))?;
        self.bytes = read_piece(&mut self.file).map_err(at(self.path))?;
        let inside_character = match self.decoder.encoding() == UTF_8 {
            true => matches!(self.bytes.first(), Some(0x80..0xC0)),
            false => offset % 2 == 1,
        };
        if inside_character {
            return Err(Error::invalid(format!("Offset {offset} is inside a character. Try {}.", offset + 1)));
        }
        Ok(())
    }

    /// The offset that follows `text`, which was read from the start.
    pub fn offset_after(&self, text: &str) -> u64 {
        self.start + if self.decoder.encoding() == UTF_8 { text.len() } else { 2 * text.encode_utf16().count() } as u64
    }

    /// Appends the next piece, and returns whether there may be more. On an error, `text` ends
    /// where the fault begins.
    pub fn read(&mut self, text: &mut String) -> Result<bool> {
        if self.bytes.is_empty() {
            self.bytes = read_piece(&mut self.file).map_err(at(self.path))?;
        }
        let (bytes, old_length) = (std::mem::take(&mut self.bytes), text.len());
        text.reserve(self.decoder.max_utf8_buffer_length_without_replacement(bytes.len()).expect("a piece is small"));
        let (result, _) = self.decoder.decode_to_string_without_replacement(&bytes, text, bytes.is_empty());
        if let Some(nul) = memchr::memchr(0, &text.as_bytes()[old_length..]) {
            text.truncate(old_length + nul);
        } else if result == DecoderResult::InputEmpty {
            return Ok(!bytes.is_empty());
        }
        bail!(
            "{} is not {} text: it is binary, or in another encoding. If it is text, save it as UTF-8.",
            files::display(self.path),
            self.decoder.encoding().name()
        )
    }
}

fn read_piece(file: &mut File) -> std::io::Result<Vec<u8>> {
    let mut bytes = vec![0; PIECE];
    let length = file.read(&mut bytes)?;
    bytes.truncate(length);
    Ok(bytes)
}
