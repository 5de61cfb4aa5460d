//! Signing with a key that stays in `ssh-agent`, by the protocol of draft-miller-ssh-agent.

use std::fmt;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use awr_model::PublicKey;
use awr_model::sig::{HookError, Signer};

use crate::terminal::path_text;

const FAILURE: u8 = 5;
const REQUEST_IDENTITIES: u8 = 11;
const IDENTITIES_ANSWER: u8 = 12;
const SIGN_REQUEST: u8 = 13;
const SIGN_RESPONSE: u8 = 14;
/// OpenSSH's own bound on a message.
const MAX_MESSAGE_BYTES: u32 = 256 << 10;
const ALGORITHM: &[u8] = b"ssh-ed25519";

/// A key that the agent at `SSH_AUTH_SOCK` holds.
#[derive(Clone)]
pub(crate) struct AgentKey {
    socket: PathBuf,
    key: PublicKey,
}

#[derive(Debug)]
pub(super) enum AgentError {
    NoSocket,
    Io(PathBuf, io::Error),
    NotHeld,
    Refused,
    BadAnswer,
}

impl AgentKey {
    /// Asks the agent whether it holds `key`, so that a command fails before its work, not after.
    pub(super) fn find(key: PublicKey) -> Result<Self, AgentError> {
        let socket = std::env::var_os("SSH_AUTH_SOCK").filter(|name| !name.is_empty());
        let socket = socket.or(cfg!(windows).then(|| r"\\.\pipe\openssh-ssh-agent".into()));
        let found = Self { socket: socket.ok_or(AgentError::NoSocket)?.into(), key };
        let answer = found.ask(&[REQUEST_IDENTITIES], IDENTITIES_ANSWER)?;
        // After their count, each key is followed by its comment.
        let mut rest = answer.get(4..).ok_or(AgentError::BadAnswer)?;
        while !rest.is_empty() {
            if take_string(&mut rest)? == found.blob() {
                return Ok(found);
            }
            take_string(&mut rest)?;
        }
        Err(AgentError::NotHeld)
    }

    fn signature(&self, message: &[u8]) -> Result<[u8; 64], AgentError> {
        let flags = [0; 4];
        let request = [&[SIGN_REQUEST], &*string(&self.blob()), &string(message), &flags].concat();
        let answer = self.ask(&request, SIGN_RESPONSE)?;
        let mut blob = take_string(&mut &answer[..])?;
        let _algorithm = take_string(&mut blob)?;
        // Whatever answers on the socket is believed only as far as its signature verifies.
        match take_string(&mut blob)?.try_into() {
            Ok(signature) if self.key.verifies(message, &signature) => Ok(signature),
            _ => Err(AgentError::BadAnswer),
        }
    }

    /// The key as the protocol names it.
    fn blob(&self) -> Vec<u8> {
        [string(ALGORITHM), string(self.key.as_bytes())].concat()
    }

    /// The answer to `request`, after its type, which must be `expected`.
    fn ask(&self, request: &[u8], expected: u8) -> Result<Vec<u8>, AgentError> {
        let answer = self.exchange(request).map_err(|e| AgentError::Io(self.socket.clone(), e))?;
        match answer.split_first() {
            Some((kind, rest)) if *kind == expected => Ok(rest.to_vec()),
            Some((&FAILURE, _)) => Err(AgentError::Refused),
            _ => Err(AgentError::BadAnswer),
        }
    }

    /// There is no timeout: the agent may be waiting for its owner to confirm.
    fn exchange(&self, request: &[u8]) -> io::Result<Vec<u8>> {
        #[cfg(unix)]
        let mut agent = std::os::unix::net::UnixStream::connect(&self.socket)?;
        #[cfg(not(unix))]
        let mut agent = std::fs::File::options().read(true).write(true).open(&self.socket)?;
        agent.write_all(&string(request))?;
        let mut length = [0; 4];
        agent.read_exact(&mut length)?;
        let length = u32::from_be_bytes(length);
        if length > MAX_MESSAGE_BYTES {
            return Err(io::Error::other("its answer is too long"));
        }
        let mut answer = vec![0; length as usize];
        agent.read_exact(&mut answer)?;
        Ok(answer)
    }
}

impl Signer for AgentKey {
    fn public_key(&self) -> PublicKey {
        self.key.clone()
    }

    fn sign(&self, message: &[u8]) -> Result<[u8; 64], HookError> {
        Ok(self.signature(message)?)
    }
}

/// `bytes` after their length.
fn string(bytes: &[u8]) -> Vec<u8> {
    let length = u32::try_from(bytes.len()).expect("a message is shorter than its receipt");
    [&length.to_be_bytes(), bytes].concat()
}

fn take_string<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], AgentError> {
    let (length, after) = rest.split_first_chunk().ok_or(AgentError::BadAnswer)?;
    let length = u32::from_be_bytes(*length) as usize;
    let (string, after) = after.split_at_checked(length).ok_or(AgentError::BadAnswer)?;
    *rest = after;
    Ok(string)
}

impl fmt::Display for AgentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSocket => f.write_str("there is no ssh-agent (SSH_AUTH_SOCK is not set)"),
            Self::Io(socket, error) => {
                write!(f, "the ssh-agent at {} does not answer: {error}", path_text(socket))
            }
            Self::NotHeld => f.write_str("ssh-agent does not hold it"),
            Self::Refused => f.write_str("ssh-agent refused"),
            Self::BadAnswer => f.write_str("ssh-agent gave a wrong answer"),
        }
    }
}

impl std::error::Error for AgentError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Io(_, error) => Some(error),
            _ => None,
        }
    }
}
