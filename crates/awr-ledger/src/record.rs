//! The ledger's own records, which are stored as JSON text.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

pub(crate) fn read<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    serde_json::from_str(text)
        .map_err(|error| Error::storage(format!("a stored record is damaged: {error}")))
}

pub(crate) fn write(record: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(record).map_err(Error::storage)
}
