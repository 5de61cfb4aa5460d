//! Keys, building and signing.

use wasm_bindgen::prelude::*;

use crate::error::Result;

#[wasm_bindgen]
pub struct SigningKey(awr_bindings::SigningKey);

#[wasm_bindgen]
impl SigningKey {
    #[wasm_bindgen(js_name = fromSeed)]
    pub fn from_seed(seed: &[u8], id: Option<String>) -> Result<Self> {
        Ok(Self(awr_bindings::SigningKey::from_seed(seed, id)?))
    }

    pub fn read(bytes: &[u8], id: Option<String>) -> Result<Self> {
        Ok(Self(awr_bindings::SigningKey::read(bytes, id)?))
    }

    #[wasm_bindgen(js_name = toPem)]
    pub fn to_pem(&self) -> String {
        self.0.to_pem()
    }

    pub fn describe(&self) -> String {
        self.0.describe()
    }

    pub fn sign(&self, receipt: &[u8], options: &str) -> Result<String> {
        Ok(awr_bindings::sign(receipt, &self.0, options)?)
    }
}

#[wasm_bindgen(js_name = describePublicKey)]
pub fn describe_public_key(bytes: &[u8], id: Option<String>) -> Result<String> {
    Ok(awr_bindings::describe_public_key(bytes, id)?)
}

#[wasm_bindgen]
pub fn build(draft: &[u8], receipt_id: &str, now: &str) -> Result<String> {
    Ok(awr_bindings::build(draft, receipt_id, now)?)
}

#[wasm_bindgen(js_name = messageToSign)]
pub fn message_to_sign(receipt: &[u8], key: &[u8], options: &str) -> Result<Option<Vec<u8>>> {
    Ok(awr_bindings::message_to_sign(receipt, key, options)?)
}

#[wasm_bindgen(js_name = addSignature)]
pub fn add_signature(receipt: &[u8], key: &[u8], options: &str, value: &[u8]) -> Result<String> {
    Ok(awr_bindings::add_signature(receipt, key, options, value)?)
}

#[wasm_bindgen(js_name = receiptsFromTrace)]
pub fn receipts_from_trace(spans: &[u8], options: &str) -> Result<String> {
    Ok(awr_bindings::receipts_from_trace(spans, options)?)
}

#[wasm_bindgen(js_name = newId)]
pub fn new_id(now_millis: u64, random: &[u8]) -> Result<String> {
    Ok(awr_bindings::new_id(now_millis, random)?)
}
