//! A stream as it was before gzip or zstd compressed it.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

const MAGIC_BYTES: u64 = 4;

#[derive(Clone, Copy)]
enum Format {
    Gzip,
    Zstd,
}

impl Format {
    /// No JSON starts as either does.
    fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            // A frame, or the skippable frame that `pzstd` starts with.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }
}

/// Whether a file that starts with these bytes is gzip or zstd.
pub fn is_compressed(start: &[u8]) -> bool {
    Format::of(start).is_some()
}

/// A reader of `source` that decompresses it if it is gzip or zstd, and else leaves it as it is.
///
/// Files that were joined with `cat` are read to the end. A cut or damaged file makes a read fail,
/// and never looks like a shorter one. Nothing bounds the output: give it to a
/// [`Reader`](super::Reader), or `take` what you can hold. zstd's window takes up to 128 MiB.
///
/// # Errors
/// The first bytes could not be read.
pub fn decompress<'a>(mut source: impl Read + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    let mut start = Vec::new();
    source.by_ref().take(MAGIC_BYTES).read_to_end(&mut start)?;
    let format = Format::of(&start);
    let source = Cursor::new(start).chain(source);
    Ok(match format {
        None => Box::new(source),
        Some(Format::Gzip) => Box::new(Named("gzip", MultiGzDecoder::new(source))),
        Some(Format::Zstd) => {
            let (source, frame) = (BufReader::new(source), FrameDecoder::new());
            Box::new(Named("zstd", Zstd { source, frame, in_frame: false }))
        }
    })
}

/// A decoder, and its format's name for errors.
struct Named<R>(&'static str, R);

impl<R: Read> Read for Named<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.1.read(out).map_err(|error| {
            if error.raw_os_error().is_some() || error.kind() == ErrorKind::Unsupported {
                return error;
            }
            let why = format!("the {} data is cut off or damaged: {error}", self.0);
            io::Error::new(ErrorKind::InvalidData, why)
        })
    }
}

/// `ruzstd`'s own reader stops after one frame, and does not compare checksums.
struct Zstd<R> {
    source: BufReader<R>,
    frame: FrameDecoder,
    in_frame: bool,
}

impl<R: Read> Zstd<R> {
    fn start_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.source) {
            Ok(()) => self.in_frame = true,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let mut skipped = self.source.by_ref().take(length.into());
                if io::copy(&mut skipped, &mut io::sink())? < length.into() {
                    return Err(ErrorKind::UnexpectedEof.into());
                }
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => {
                let why = "its zstd window is over 128 MiB; decompress it with `zstd -d --long=31`";
                return Err(io::Error::new(ErrorKind::Unsupported, why));
            }
            Err(FrameDecoderError::DictNotProvided { .. }) => {
                let why = "it needs a zstd dictionary; decompress it with `zstd -d -D FILE`";
                return Err(io::Error::new(ErrorKind::Unsupported, why));
            }
            Err(error) => return Err(io::Error::other(error)),
        }
        Ok(())
    }

    fn end_frame(&mut self) -> io::Result<()> {
        self.in_frame = false;
        let stated = self.frame.get_checksum_from_data();
        if stated.is_some() && stated != self.frame.get_calculated_checksum() {
            return Err(io::Error::other("its checksum does not match"));
        }
        Ok(())
    }
}

impl<R: Read> Read for Zstd<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            if !self.in_frame {
                if self.source.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.start_frame()?;
            } else if self.frame.can_collect() > 0 {
                return self.frame.read(out);
            } else if self.frame.is_finished() {
                self.end_frame()?;
            } else {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.source, one_block).map_err(io::Error::other)?;
            }
        }
    }
}
