//! Reading what is new in a session's transcripts.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use awr_record::{Agent, Millis, Redactor, Transcript};

use super::SessionName;
use super::disk::names_in;
use super::session::State;

/// A longer line is passed over.
const MAX_LINE_BYTES: u64 = 64 << 20;
/// Copilot writes its transcript about ten times a second, also while it waits for a hook.
const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(1);
const CATCH_UP_INTERVAL: Duration = Duration::from_millis(10);

impl State {
    pub(super) fn add_transcript(&mut self, path: &str) {
        if !self.transcripts.iter().any(|(known, _)| known == path) {
            self.transcripts.push((path.into(), 0));
        }
    }

    /// Reads the new lines of every transcript. A file that cannot be read adds nothing, and the
    /// receipt then states no tokens.
    pub(super) fn read_transcripts(&mut self, session: &SessionName, redactor: &Redactor) {
        for (path, _) in self.transcripts.clone() {
            let path = redactor.restore_home(&path);
            let Some(folder) = session.agent.subagent_folder(Path::new(&path), &session.id) else {
                continue;
            };
            for name in names_in(&folder).iter().filter(|name| name.ends_with(".jsonl")) {
                self.add_transcript(&redactor.hide_home(&folder.join(name).to_string_lossy()));
            }
        }
        // The main transcript comes last, since its totals and its ending are the last word.
        for (path, offset) in self.transcripts.iter_mut().rev() {
            let path = redactor.restore_home(path);
            let _ = read(Path::new(&path), offset, session.agent, &mut self.transcript, redactor);
        }
    }

    /// Reads until the transcript shows the hook that was sent at `mark`, or for a second.
    pub(super) fn catch_up(&mut self, session: &SessionName, mark: Millis, redactor: &Redactor) {
        let started = Instant::now();
        loop {
            self.read_transcripts(session, redactor);
            if self.transcript.last_hook_at >= Some(mark) || started.elapsed() > CATCH_UP_TIMEOUT {
                return;
            }
            std::thread::sleep(CATCH_UP_INTERVAL);
        }
    }
}

fn read(
    path: &Path,
    offset: &mut u64,
    agent: Agent,
    transcript: &mut Transcript,
    redactor: &Redactor,
) -> io::Result<()> {
    let metadata = path.metadata()?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Ok(());
    }
    if metadata.len() < *offset {
        *offset = 0;
    }
    let mut file = BufReader::new(File::open(path)?);
    file.seek(SeekFrom::Start(*offset))?;
    let mut line = Vec::new();
    loop {
        line.clear();
        let length = file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        transcript.read_line(agent, &String::from_utf8_lossy(&line), redactor);
        // A line without its end may be half written, so it is read again next time.
        if !line.ends_with(b"\n") && length < MAX_LINE_BYTES {
            return Ok(());
        }
        *offset += length;
    }
}
