//! Randomness: ids, tokens and seeds.

use awr_model::Digest;
use uuid::Uuid;
use zeroize::Zeroizing;

use crate::Error;

/// The characters of a token; 40 of 62 give 238 bits.
const TOKEN_LENGTH: usize = 40;

/// A UUID that sorts by time, which keeps index writes close together.
pub(crate) fn new_id() -> String {
    Uuid::now_v7().to_string()
}

/// The stored spelling of `text`, if it is a UUID.
pub(crate) fn as_id(text: &str) -> Option<String> {
    Uuid::try_parse(text).ok().filter(|_| text.len() == 36).map(|id| id.to_string())
}

pub(crate) fn random() -> Result<Zeroizing<[u8; 32]>, Error> {
    let mut bytes = Zeroizing::new([0; 32]);
    getrandom::fill(&mut *bytes).map_err(Error::storage)?;
    Ok(bytes)
}

/// So many salts, from one call to the system.
pub(crate) fn salts(count: usize) -> Result<Vec<[u8; 32]>, Error> {
    let mut salts = vec![[0; 32]; count];
    getrandom::fill(salts.as_flattened_mut()).map_err(Error::storage)?;
    Ok(salts)
}

/// `prefix`, then random letters and digits.
pub(crate) fn token(prefix: &str) -> Result<String, Error> {
    let mut token = prefix.to_owned();
    while token.len() < prefix.len() + TOKEN_LENGTH {
        let characters = random()?.map(|byte| char::from(byte >> 1));
        token.extend(characters.into_iter().filter(char::is_ascii_alphanumeric));
    }
    token.truncate(prefix.len() + TOKEN_LENGTH);
    Ok(token)
}

/// What is stored in place of `text`. A token is too random to need a salt or a slow hash.
pub(crate) fn hashed(text: impl AsRef<[u8]>) -> Vec<u8> {
    Digest::of(text).0.to_vec()
}
