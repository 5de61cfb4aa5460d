//! Where there are no Unix signals: output passes through, and is read to its end.

use std::io::{self, PipeReader, Read, Write};
use std::path::Path;
use std::process::Child;
use std::thread;

use awr_tree::{Hasher, Progress};

use super::seen::{End, Passed, Seen, Stream, StreamEnd};
use crate::exit::Failure;

pub(super) const INTERRUPTS: [i32; 0] = [];

pub(super) fn guard_memory() {}

pub(super) fn release_signals() {}

pub(super) fn outputs_are_one() -> bool {
    false
}

pub(super) fn signal_name(signal: i32) -> String {
    format!("signal {signal}")
}

pub(super) fn die_of(signal: i32) -> i32 {
    128 + signal
}

pub(super) fn has_output_file() -> bool {
    false
}

pub(super) fn is_output_file(_: &Path) -> bool {
    false
}

pub(super) fn wait_for_log_readers() {}

pub(super) fn is_unknown_format(_: &io::Error) -> bool {
    false
}

pub(super) struct Signals;

impl Signals {
    pub(super) fn catch() -> Result<Self, Failure> {
        Ok(Self)
    }
}

pub(super) struct Stop;

impl Stop {
    pub(super) fn on_signals(_: &Progress) -> Self {
        Self
    }

    pub(super) fn signal(&self) -> Option<i32> {
        None
    }
}

pub(super) fn watch(
    mut child: Child,
    pipes: Vec<(Stream, PipeReader)>,
    _: &mut Signals,
) -> io::Result<Seen> {
    thread::scope(|scope| {
        let start = |(stream, pipe)| scope.spawn(move || (stream, pump(stream, pipe)));
        let pumps: Vec<_> = pipes.into_iter().map(start).collect();
        let seen = Seen::only(End::Code(child.wait()?.code().unwrap_or(1)));
        Ok(Seen { passed: pumps.into_iter().filter_map(|it| it.join().ok()).collect(), ..seen })
    })
}

fn pump(stream: Stream, mut pipe: PipeReader) -> Passed {
    let sink: &mut dyn Write =
        if stream == Stream::Error { &mut io::stderr() } else { &mut io::stdout() };
    let (mut buffer, mut hasher) = (vec![0; 64 << 10], Hasher::default());
    let mut copy = || -> io::Result<StreamEnd> {
        while let length @ 1.. = pipe.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
            sink.write_all(&buffer[..length]).and_then(|()| sink.flush())?;
        }
        Ok(StreamEnd::Complete)
    };
    let end = copy().unwrap_or_else(StreamEnd::Broken);
    let (digest, size) = hasher.finish();
    Passed { digest, size, end }
}
