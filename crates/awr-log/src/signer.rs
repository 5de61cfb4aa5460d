//! The secret keys of a log and of a witness.

use awr_model::{Digest, SigningKey};

use crate::checkpoint::{SignatureLine, cosigned_message};
use crate::key::{LOG, NamedKey, WITNESS};
use crate::{Checkpoint, Error, LogKey, SignedCheckpoint, WitnessKey};

/// The most that an ML-DSA cosignature can hold.
const MAX_ORIGIN_BYTES: usize = 255;

/// Signs a log's checkpoints. `Debug` shows only the public key.
#[derive(Debug, Clone)]
pub struct LogSigner {
    key: LogKey,
    secret: SigningKey,
}

impl LogSigner {
    /// The signer of the log `origin`, whose secret is 32 random bytes.
    ///
    /// # Errors
    /// The origin is empty, is not ASCII, is longer than 255 bytes, or has a `+` or a space.
    pub fn from_seed(origin: &str, seed: &[u8; 32]) -> Result<Self, Error> {
        if origin.len() > MAX_ORIGIN_BYTES || !origin.is_ascii() {
            return Err(Error::Key("an origin has at most 255 characters, all ASCII"));
        }
        let secret = SigningKey::from_seed(seed);
        Ok(Self { key: LogKey(NamedKey::new(origin, LOG, secret.public_key())?), secret })
    }

    /// The key that verifiers pin.
    pub fn key(&self) -> &LogKey {
        &self.key
    }

    /// Signs a tree. It must extend every tree signed before: a signed fork cannot be undone.
    pub fn sign(&self, size: u64, root: Digest) -> SignedCheckpoint {
        let checkpoint = Checkpoint { origin: self.key.origin().into(), size, root };
        let body = checkpoint.to_string();
        let line = SignatureLine::new(&self.key.0, self.secret.sign_bytes(body.as_bytes()).into());
        SignedCheckpoint { body, checkpoint, lines: vec![line] }
    }
}

/// Makes a witness's cosignatures. `Debug` shows only the public key.
#[derive(Debug, Clone)]
pub struct WitnessSigner {
    key: WitnessKey,
    secret: SigningKey,
}

impl WitnessSigner {
    /// The signer of the witness `name`, whose secret is 32 random bytes.
    ///
    /// # Errors
    /// The name is empty, or has a `+` or a space.
    pub fn from_seed(name: &str, seed: &[u8; 32]) -> Result<Self, Error> {
        let secret = SigningKey::from_seed(seed);
        Ok(Self { key: WitnessKey(NamedKey::new(name, WITNESS, secret.public_key())?), secret })
    }

    /// The key that a policy lists.
    pub fn key(&self) -> &WitnessKey {
        &self.key
    }

    /// The signature line for `checkpoint` at `time`, in Unix seconds. The caller must have checked
    /// that it extends the last one that this witness cosigned.
    pub fn cosign(&self, checkpoint: &SignedCheckpoint, time: u64) -> String {
        let signature =
            self.secret.sign_bytes(cosigned_message(time, checkpoint.body()).as_bytes());
        SignatureLine::new(&self.key.0, [&time.to_be_bytes()[..], &signature].concat()).to_string()
    }
}
