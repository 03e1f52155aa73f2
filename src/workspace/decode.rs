//! Bytes to text, within the limits on size.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::source::{ReadError, path};

pub const SOURCE_LIMIT: Limit = Limit { bytes: 16 << 20, name: "16 MiB" };
pub const LOG_LIMIT: Limit = Limit { bytes: 1 << 30, name: "1 GiB" };
/// A syntax tree takes some hundred bytes for each of these, so the size alone does not bound it.
const MOST_SEPARATORS: usize = 800_000;

/// As far as git looks to tell a binary file.
const PROBED_BYTES: usize = 8000;

pub struct Limit {
    pub bytes: u64,
    name: &'static str,
}

impl Limit {
    pub fn admit(&self, length: u64) -> Result<(), ReadError> {
        if length > self.bytes { Err(ReadError::TooLarge { limit: self.name }) } else { Ok(()) }
    }
}

pub fn text(bytes: &[u8]) -> Result<String, ReadError> {
    refuse_binary(bytes)?;
    Ok(UTF_8.decode(bytes).0.into_owned())
}

/// The text of the file at a tree path, if a parser can take it.
pub fn source(path: &str, bytes: Vec<u8>) -> Result<String, ReadError> {
    // Nearly all files are plain UTF-8, and need no copy.
    let text = match String::from_utf8(bytes) {
        Ok(plain) if !plain.starts_with('\u{FEFF}') => {
            refuse_binary(plain.as_bytes()).map(|()| plain)
        }
        Ok(marked) => text(marked.as_bytes()),
        Err(other) => text(other.as_bytes()),
    }?;
    // Settings and schemas open whatever they hold.
    if path::extension(path) != "toml" {
        admit_words(&text)?;
    }
    Ok(text)
}

/// Refuses a text on whose many words a parser would run out of memory.
fn admit_words(text: &str) -> Result<(), ReadError> {
    // Without a branch, so that many bytes are tested at once.
    let is_separator = |byte: u8| {
        let is_in_word = ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'-') < 14);
        !(is_in_word | (byte >= 0x80) | (byte == b'_') | (byte == b'='))
    };
    let count = |text: &str| -> usize {
        let in_block =
            |block: &[u8]| block.iter().map(|it| u8::from(is_separator(*it))).sum::<u8>();
        text.as_bytes().chunks(128).map(|block| usize::from(in_block(block))).sum()
    };
    let mut code = text.lines().map(str::trim_start).filter(|line| !line.starts_with('#'));
    let add = |sum, line| Some(sum + count(line) + 1).filter(|sum| *sum <= MOST_SEPARATORS);
    if text.len() > MOST_SEPARATORS
        && count(text) >= MOST_SEPARATORS
        && code.try_fold(0, add).is_none()
    {
        return Err(ReadError::TooLarge { limit: "800,000 words" });
    }
    Ok(())
}

/// A log's text. Reading it fails where it passes the limit.
pub fn stream(mut reader: impl Read) -> Result<impl BufRead, ReadError> {
    let start = text_start(&mut reader)?;
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .build(LimitedLog { reader: Cursor::new(start).chain(reader), length: 0 });
    Ok(BufReader::with_capacity(64 << 10, decoder))
}

/// The first bytes, unless they are those of a binary file.
pub fn text_start(reader: &mut impl Read) -> Result<Vec<u8>, ReadError> {
    let mut start = Vec::with_capacity(PROBED_BYTES);
    reader.take(PROBED_BYTES as u64).read_to_end(&mut start).map_err(super::read_error)?;
    refuse_binary(&start).map(|()| start)
}

fn refuse_binary(bytes: &[u8]) -> Result<(), ReadError> {
    let start = &bytes[..bytes.len().min(PROBED_BYTES)];
    let is_binary = memchr::memchr(0, start).is_some() && UTF_8.decode(start).0.contains('\0');
    if is_binary { Err(ReadError::Binary) } else { Ok(()) }
}

/// Holds a pipe, whose length is not known beforehand, to the limit.
struct LimitedLog<Reader> {
    reader: Reader,
    length: u64,
}

impl<Reader: Read> Read for LimitedLog<Reader> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.length += count as u64;
        LOG_LIMIT.admit(self.length).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(count)
    }
}
