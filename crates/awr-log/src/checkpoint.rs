//! Checkpoints (C2SP tlog-checkpoint) in signed notes (C2SP signed-note), with cosignatures.

use std::fmt;

use awr_model::Digest;
use serde::Serialize;

use crate::key::{NamedKey, is_key_name};
use crate::{Error, LogKey, WitnessKey, text};

/// As many as Go's reader of notes takes.
const MAX_SIGNATURES: usize = 100;

/// What a log states about its tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkpoint {
    /// The log's name.
    pub origin: String,
    /// The number of entries.
    pub size: u64,
    /// The Merkle root over them.
    pub root: Digest,
}

impl Checkpoint {
    fn parse(body: &str) -> Result<Self, Error> {
        if body.lines().any(str::is_empty) {
            return Err(Error::Checkpoint("its text has an empty line"));
        }
        // Further lines are extensions. They are signed, and mean nothing to us.
        let mut lines = body.lines();
        let (Some(origin), Some(size), Some(root)) = (lines.next(), lines.next(), lines.next())
        else {
            return Err(Error::Checkpoint("it needs an origin, a size and a root"));
        };
        Ok(Self {
            origin: origin.into(),
            size: text::decimal(size).ok_or(Error::Checkpoint("its size is no plain decimal"))?,
            root: text::hash(root).ok_or(Error::Checkpoint("its root is no hash in base64"))?,
        })
    }
}

/// The three lines that are signed.
impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}\n{}", self.origin, self.size, text::to_base64(&self.root.0))
    }
}

/// One line under a checkpoint.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SignatureLine {
    name: String,
    id: [u8; 4],
    signature: Vec<u8>,
}

impl SignatureLine {
    pub(crate) fn new(key: &NamedKey, signature: Vec<u8>) -> Self {
        Self { name: key.name.clone(), id: key.id, signature }
    }

    fn parse(line: &str) -> Option<Self> {
        let (name, encoded) = line.strip_prefix("— ")?.split_once(' ')?;
        let bytes = text::from_base64(encoded)?;
        let (&id, signature) = bytes.split_first_chunk()?;
        let sound = is_key_name(name) && !signature.is_empty();
        sound.then(|| Self { name: name.into(), id, signature: signature.into() })
    }

    fn parse_all(text: &str) -> Result<Vec<Self>, Error> {
        let Some(text) = text.strip_suffix('\n') else {
            return Err(Error::Checkpoint("it does not end with a whole signature line"));
        };
        let mut lines: Vec<Self> = Vec::new();
        for line in text.split('\n') {
            let line =
                Self::parse(line).ok_or(Error::Checkpoint("a signature line is malformed"))?;
            if lines.len() == MAX_SIGNATURES {
                return Err(Error::Checkpoint("it has more than 100 signatures"));
            }
            if lines.iter().any(|other| other.name == line.name && other.id == line.id) {
                return Err(Error::Checkpoint("it has two signatures of one key"));
            }
            lines.push(line);
        }
        Ok(lines)
    }

    fn is_by(&self, key: &NamedKey) -> bool {
        self.name == key.name && self.id == key.id
    }
}

impl fmt::Display for SignatureLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = [&self.id, &self.signature[..]].concat();
        writeln!(f, "— {} {}", self.name, text::to_base64(&bytes))
    }
}

/// A witness's verified statement that a checkpoint extends all those that it saw before.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Cosignature {
    /// The name of the witness's key.
    pub witness: String,
    /// When it signed, in Unix seconds.
    pub time: u64,
}

/// The bytes that a witness signs.
pub(crate) fn cosigned_message(time: u64, body: &str) -> String {
    format!("cosignature/v1\ntime {time}\n{body}")
}

/// A checkpoint with its signature lines, of which none is checked yet. It displays as it was read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignedCheckpoint {
    pub(crate) body: String,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) lines: Vec<SignatureLine>,
}

impl SignedCheckpoint {
    /// The longest text that is read. It leaves room for 16 post-quantum signatures.
    pub const MAX_BYTES: usize = 128 << 10;

    /// Reads a checkpoint exactly as a log serves it.
    ///
    /// # Errors
    /// [`Error::Checkpoint`] names the rule of the format that the text breaks.
    pub fn parse(text: &str) -> Result<Self, Error> {
        if text.len() > Self::MAX_BYTES {
            return Err(Error::Checkpoint("it is longer than 128 KiB"));
        }
        if text.bytes().any(|byte| byte < b' ' && byte != b'\n') {
            return Err(Error::Checkpoint("it has a control character"));
        }
        let end = text.rfind("\n\n").ok_or(Error::Checkpoint("no signature follows its text"))?;
        let (body, lines) = (&text[..=end], &text[end + 2..]);
        let lines = SignatureLine::parse_all(lines)?;
        Ok(Self { body: body.into(), checkpoint: Checkpoint::parse(body)?, lines })
    }

    /// Reads a checkpoint from a file, whose line ends an editor or a checkout may have changed.
    ///
    /// # Errors
    /// As [`SignedCheckpoint::parse`].
    pub fn parse_saved(text: &str) -> Result<Self, Error> {
        Self::parse(&text::as_written(text))
    }

    /// What the text claims. Anyone could have written it.
    pub fn unverified(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// The signed text, without the signatures.
    pub fn body(&self) -> &str {
        &self.body
    }

    /// The number of signature lines, true or false.
    pub fn signature_count(&self) -> usize {
        self.lines.len()
    }

    /// The checkpoint, if it has the origin of `key` and is signed by it.
    ///
    /// # Errors
    /// [`Error::OtherLog`], [`Error::NotSigned`] or [`Error::BadSignature`].
    pub fn verify(&self, key: &LogKey) -> Result<&Checkpoint, Error> {
        if self.checkpoint.origin != key.origin() {
            return Err(Error::OtherLog(self.checkpoint.origin.clone()));
        }
        let Some(line) = self.line_by(&key.0) else {
            return Err(Error::NotSigned(key.origin().into()));
        };
        match line.signature[..].try_into() {
            Ok(signature) if key.0.public.verifies(self.body.as_bytes(), signature) => {
                Ok(&self.checkpoint)
            }
            _ => Err(Error::BadSignature(key.origin().into())),
        }
    }

    /// The cosignature by `key`, or `None` if no line claims to be one.
    ///
    /// # Errors
    /// [`Error::BadSignature`] if a line makes that claim falsely.
    pub fn cosignature(&self, key: &WitnessKey) -> Result<Option<Cosignature>, Error> {
        match self.line_by(&key.0) {
            Some(line) => Ok(Some(self.verify_cosignature(line, key)?)),
            None => Ok(None),
        }
    }

    /// Adds the line of `key` from a witness's answer, in place of an earlier one. Other lines of
    /// the answer are dropped.
    ///
    /// # Errors
    /// The answer is not signature lines, or has no valid one by `key`. Nothing is added then.
    pub fn add_cosignature(
        &mut self,
        answer: &str,
        key: &WitnessKey,
    ) -> Result<Cosignature, Error> {
        let lines = SignatureLine::parse_all(answer)?;
        let Some(line) = lines.into_iter().find(|line| line.is_by(&key.0)) else {
            return Err(Error::NotSigned(key.name().into()));
        };
        let cosignature = self.verify_cosignature(&line, key)?;
        self.lines.retain(|earlier| !earlier.is_by(&key.0));
        self.lines.push(line);
        Ok(cosignature)
    }

    /// The line that claims to be by `key`.
    fn line_by(&self, key: &NamedKey) -> Option<&SignatureLine> {
        self.lines.iter().find(|line| line.is_by(key))
    }

    fn verify_cosignature(
        &self,
        line: &SignatureLine,
        key: &WitnessKey,
    ) -> Result<Cosignature, Error> {
        if let Some((&time, signature)) = line.signature.split_first_chunk()
            && let Ok(signature) = signature.try_into()
        {
            let time = u64::from_be_bytes(time);
            let possible = time > 0 && i64::try_from(time).is_ok();
            let message = cosigned_message(time, &self.body);
            if possible && key.0.public.verifies(message.as_bytes(), signature) {
                return Ok(Cosignature { witness: key.name().into(), time });
            }
        }
        Err(Error::BadSignature(key.name().into()))
    }
}

impl fmt::Display for SignedCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.body)?;
        self.lines.iter().try_for_each(|line| line.fmt(f))
    }
}
