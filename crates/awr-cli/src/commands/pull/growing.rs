//! A file of lines that only grows. It is compared with what it should hold, and gets what it lacks.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;

pub(super) struct Growing {
    reader: BufReader<File>,
    /// How far it has been compared, with what is pending.
    offset: u64,
    /// With what is pending.
    length: u64,
    pending: Vec<u8>,
}

impl Growing {
    /// Opens or makes the file, for this process alone.
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("another `awr pull` or `awr audit` is using it"));
        }
        let length = file.metadata()?.len();
        Ok(Self { reader: BufReader::new(file), offset: 0, length, pending: Vec::new() })
    }

    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.offset == self.length
    }

    /// Goes to `offset`, and drops what is pending.
    pub(super) fn go_to(&mut self, offset: u64) -> io::Result<()> {
        self.length -= self.pending.len() as u64;
        self.pending.clear();
        self.offset = self.reader.seek(SeekFrom::Start(offset))?;
        Ok(())
    }

    /// The next line, without moving on. It lacks its line end if the file was cut off in it.
    pub(super) fn peek(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        if !self.is_at_end() {
            let length = self.reader.read_until(b'\n', &mut line)?;
            self.reader.seek_relative(-i64::try_from(length).map_err(io::Error::other)?)?;
        }
        Ok(line)
    }

    /// Moves past the next line. Returns whether it was whole.
    pub(super) fn skip_line(&mut self) -> io::Result<bool> {
        let mut line = Vec::new();
        self.offset += self.reader.read_until(b'\n', &mut line)? as u64;
        Ok(line.ends_with(b"\n"))
    }

    /// Moves past `expected`, and notes any part of it that lies beyond the end, to be added.
    /// Returns false if the file has something else here.
    pub(super) fn expect(&mut self, mut expected: &[u8]) -> io::Result<bool> {
        while !expected.is_empty() && !self.is_at_end() {
            let held = self.reader.fill_buf()?;
            let count = held.len().min(expected.len());
            if count == 0 || held[..count] != expected[..count] {
                return Ok(false);
            }
            self.reader.consume(count);
            self.offset += count as u64;
            expected = &expected[count..];
        }
        self.pending.extend_from_slice(expected);
        self.offset += expected.len() as u64;
        self.length += expected.len() as u64;
        Ok(true)
    }

    /// Removes all that was not compared yet.
    pub(super) fn cut(&mut self) -> io::Result<()> {
        if !self.is_at_end() {
            self.reader.get_ref().set_len(self.offset)?;
            self.length = self.offset;
        }
        Ok(())
    }

    /// Puts what is pending on the disk. Returns the number of lines that this completes.
    pub(super) fn flush(&mut self) -> io::Result<usize> {
        if self.pending.is_empty() {
            return Ok(0);
        }
        let mut file = self.reader.get_ref();
        if let Err(error) = file.write_all(&self.pending).and_then(|()| file.sync_data()) {
            // A full disk must not leave half a line.
            let _ = file.set_len(self.length - self.pending.len() as u64);
            return Err(error);
        }
        let lines = memchr::memchr_iter(b'\n', &self.pending).count();
        self.pending.clear();
        Ok(lines)
    }
}
