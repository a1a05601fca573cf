use crate::{at, text::TextFile};
use wasmbay_sdk::{Content, Error, Result, bail, files, tool};

/// As base64, this still fits in a result.
const MAX_IMAGE_BYTES: u64 = 10 << 20;

/// Reads a text file, a page at a time, or shows a PNG, JPEG, GIF or WebP image.
#[tool(name = "read-file", read_only, open_world = false)]
pub fn read_file(
    /// The file: absolute, starting with `~`, or relative to the only granted folder.
    path: &str,
    /// The byte to start at. A page that is cut gives the offset of the next.
    #[arg(default = 0)]
    offset: u64,
    /// The most characters to return.
    #[arg(default = 5000, min = 1, max = 1_000_000)]
    max_chars: usize,
) -> Result<Content> {
    let path = files::readable(path)?;
    let shown = files::display(&path);
    let metadata = path.metadata().map_err(at(&path))?;
    let size = metadata.len();
    if metadata.is_dir() {
        return Err(Error::invalid(format!("{shown} is a folder. `list-files` shows what is in it.")));
    } else if !metadata.is_file() {
        bail!("{shown} is a pipe, socket or device. Only regular files can be read.");
    } else if offset > size {
        return Err(Error::invalid(format!("Offset {offset} is past the end of {shown}, which has {size} bytes.")));
    }

    let mut file = TextFile::open(&path)?;
    if let Some(mime_type) = image_type(file.head()) {
        if size > MAX_IMAGE_BYTES {
            bail!("{shown} is an image of {size} bytes, and the limit is 10 MiB. Scale it down first.");
        }
        return Ok(Content::image(std::fs::read(&path).map_err(at(&path))?, mime_type));
    }

    file.start_at(offset)?;
    let (mut text, mut chars) = (String::new(), 0);
    loop {
        // A fault past the end of this page is left for the page that holds it.
        let start = text.len();
        let more = file.read(&mut text);
        chars += text[start..].chars().count();
        if let Some((end, _)) = chars.checked_sub(max_chars + 1).and_then(|over| text.char_indices().nth_back(over)) {
            let (page, next) = (&text[..end], file.offset_after(&text[..end]));
            return Ok(Content::text(format!(
                "{page}\n\n[Truncated after {max_chars} characters, at byte {next} of {size}. \
                 To read on, call again with offset={next}.]"
            )));
        }
        if !more? {
            return Ok(Content::text(if text.is_empty() { "[No text: this is the end of the file.]" } else { &text }));
        }
    }
}

fn image_type(head: &[u8]) -> Option<&'static str> {
    match head {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
