//! Passing the command's output on, and where our own outputs lead.

use std::io::{self, PipeReader};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use awr_tree::Hasher;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, Stat, fstat, lstat};
use rustix::io::{Errno, ioctl_fionread, retry_on_intr};

use crate::commands::run::seen::{Passed, Stream, StreamEnd};

/// How long an output may stay open after the command has ended.
pub(super) const GRACE: Duration = Duration::from_millis(250);
const BUFFER: usize = 256 << 10;

/// Whether standard output and standard error are one file or pipe, as after `2>&1`.
pub(crate) fn outputs_are_one() -> bool {
    let (Ok(out), Ok(error)) = (fstat(io::stdout()), fstat(io::stderr())) else { return false };
    // A device such as /dev/null has no order to keep.
    is_same(&out, &error) && FileType::from_raw_mode(out.st_mode) != FileType::CharacterDevice
}

/// Whether standard output or standard error is a regular file.
pub(crate) fn has_output_file() -> bool {
    outputs().any(|it| FileType::from_raw_mode(it.st_mode) == FileType::RegularFile)
}

/// Whether standard output or standard error is the file at `path`.
pub(crate) fn is_output_file(path: &Path) -> bool {
    lstat(path).is_ok_and(|file| outputs().any(|output| is_same(&output, &file)))
}

fn outputs() -> impl Iterator<Item = Stat> {
    [fstat(io::stdout()), fstat(io::stderr())].into_iter().flatten()
}

fn is_same(one: &Stat, other: &Stat) -> bool {
    (one.st_dev, one.st_ino) == (other.st_dev, other.st_ino)
}

/// Gives a reader such as `tee` a moment to take what is in our pipes, since it may write that
/// to a file in the tree.
pub(crate) fn wait_for_log_readers() {
    let deadline = Instant::now() + GRACE / 5;
    for output in [io::stdout().as_fd(), io::stderr().as_fd()] {
        let is_pipe = fstat(output).is_ok_and(|it| FileType::from_raw_mode(it.st_mode).is_fifo());
        while is_pipe && ioctl_fionread(output).unwrap_or(0) > 0 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Copies and digests one output. `ended` closes when the command has ended.
pub(super) fn pump(stream: Stream, pipe: PipeReader, ended: &PipeReader) -> Passed {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&pipe, BUFFER);
    let (out, error, mut hasher) = (io::stdout(), io::stderr(), Hasher::default());
    let sink = if stream == Stream::Error { error.as_fd() } else { out.as_fd() };
    // If our reader has left, dropping the pipe tells the command, as its own write would have.
    let end = copy(&pipe, sink, ended, &mut hasher).unwrap_or_else(StreamEnd::Broken);
    if let (StreamEnd::LeftOpen, Ok(sink)) = (&end, sink.try_clone_to_owned()) {
        // Without a reader, whatever was left running would be killed at its next write.
        let mut cat = Command::new("cat");
        let _ = cat.env_clear().stdin(pipe).stdout(sink).stderr(Stdio::null()).spawn();
    }
    let (digest, size) = hasher.finish();
    Passed { digest, size, end }
}

fn copy(
    pipe: &PipeReader,
    sink: BorrowedFd<'_>,
    ended: &PipeReader,
    hasher: &mut Hasher,
) -> io::Result<StreamEnd> {
    let mut buffer = vec![0; BUFFER];
    let mut pass = || -> io::Result<u64> {
        let length = retry_on_intr(|| rustix::io::read(pipe, &mut buffer[..]))?;
        let written = write_all(sink, &buffer[..length]);
        hasher.update(&buffer[..length]);
        written.map(|()| length as u64)
    };
    loop {
        let mut both = [PollFd::new(pipe, PollFlags::IN), PollFd::new(ended, PollFlags::IN)];
        retry_on_intr(|| poll(&mut both, None))?;
        if !both[1].revents().is_empty() {
            break;
        } else if pass()? == 0 {
            return Ok(StreamEnd::Complete);
        }
    }
    // All that the command itself wrote is in the pipe by now, however slow our reader is.
    let mut owed = ioctl_fionread(pipe)?;
    while owed > 0 {
        owed = owed.saturating_sub(pass()?.max(1));
    }
    let deadline = Instant::now() + GRACE;
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        let left = Timespec::try_from(left).map_err(io::Error::other)?;
        let ready = retry_on_intr(|| poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&left)))?;
        if ready > 0 && pass()? == 0 {
            return Ok(StreamEnd::Complete);
        }
    }
    Ok(StreamEnd::LeftOpen)
}

/// Unbuffered, and patient with an output that another program made non-blocking.
fn write_all(sink: BorrowedFd<'_>, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match retry_on_intr(|| rustix::io::write(sink, bytes)) {
            Err(Errno::AGAIN) => {
                retry_on_intr(|| poll(&mut [PollFd::new(&sink, PollFlags::OUT)], None))?;
            }
            written => bytes = &bytes[written?..],
        }
    }
    Ok(())
}
