//! Adding a signature.

use awr_jcs::{Document, Value};
use awr_sig::{Attests, Checker, CryptoState, Header, Signer};

use super::error::EditError;
use super::receipt::{Edit, Edited};
use crate::receipt::{ActorId, Time};

impl Edit {
    /// The receipt with one more signature, and with a content hash if it had none. The signature
    /// is dated `now`, unless `header` has a time.
    ///
    /// If this key has said the same already, nothing changes, so a step can safely be repeated.
    ///
    /// # Errors
    /// The receipt was altered, another key has signed under this id, or `key` failed.
    pub fn sign(
        &self,
        key: &dyn Signer,
        header: &Header<'_>,
        now: impl Into<Time>,
    ) -> Result<Edited, EditError> {
        self.refuse_if_altered()?;
        let mut edited = Edited::new(self.document.text());
        if self.content.state.is_failure() {
            edited = self.with_new_hash(&edited.text, None)?;
        } else if self.has_signature(key, header)? {
            edited.already.push(header.key_id.into());
            return Ok(edited);
        }
        let now = now.into();
        let header = Header { signed_at: header.signed_at.or(Some(now.as_str())), ..*header };
        edited.text = awr_sig::sign(&Document::parse(&*edited.text)?, key, &header)?;
        edited.validated()
    }

    fn has_signature(&self, key: &dyn Signer, header: &Header<'_>) -> Result<bool, EditError> {
        let integrity = Checker::new().keys(key.public_key()).check(self.root())?;
        let mut found = false;
        for (signature, report) in self.signatures().zip(&integrity.signatures) {
            if report.key_id != header.key_id {
                continue;
            }
            if report.cryptographic_state != CryptoState::Verified {
                return Err(EditError::KeyIdTaken(header.key_id.into()));
            }
            found |= says_the_same(signature, header);
        }
        Ok(found)
    }
}

fn says_the_same(signature: Value<'_>, header: &Header<'_>) -> bool {
    signature.str("attests") == header.attests.map(Attests::as_str)
        && signature.get("signer").and_then(ActorId::of) == header.signer.and_then(ActorId::of)
        && (header.signed_at.is_none() || signature.str("signed_at") == header.signed_at)
}
