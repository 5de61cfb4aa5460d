//! What the reference's API needs.

use awr_bindings::drop_in;
use wasm_bindgen::prelude::*;

use crate::error::Result;

#[wasm_bindgen]
pub fn validate(receipt: &[u8]) -> Option<String> {
    drop_in::validate(receipt)
}

#[wasm_bindgen(js_name = textFault)]
pub fn text_fault(text: &[u8]) -> Option<String> {
    drop_in::text_fault(text)
}

#[wasm_bindgen(js_name = canonicalJson)]
pub fn canonical_json(json: &[u8]) -> Result<Vec<u8>> {
    Ok(awr_bindings::canonical_json(json)?)
}

#[wasm_bindgen(js_name = contentHash)]
pub fn content_hash(receipt: &[u8], encoding: &str) -> Result<String> {
    Ok(awr_bindings::content_hash(receipt, encoding)?)
}

#[wasm_bindgen]
pub fn integrity(receipt: &[u8]) -> Result<String> {
    Ok(drop_in::integrity(receipt)?)
}

#[wasm_bindgen(js_name = signaturePayload)]
pub fn signature_payload(receipt: &[u8], signature: &[u8]) -> Result<Vec<u8>> {
    Ok(drop_in::signature_payload(receipt, signature)?)
}

#[wasm_bindgen(js_name = decodeSignature)]
pub fn decode_signature(value: &str) -> Option<Vec<u8>> {
    drop_in::decode_signature(value)
}

#[wasm_bindgen(js_name = decodeKey)]
pub fn decode_key(text: &str, or_hex: bool) -> Option<Vec<u8>> {
    drop_in::decode_key(text, or_hex)
}

#[wasm_bindgen]
pub struct Key(drop_in::Key);

#[wasm_bindgen]
impl Key {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8]) -> Result<Self> {
        Ok(Self(drop_in::Key::new(bytes)?))
    }

    pub fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        self.0.verifies(message, signature)
    }
}

#[wasm_bindgen(js_name = usableKeys)]
pub fn usable_keys(jwks: &str) -> Result<String> {
    Ok(drop_in::usable_keys(jwks)?)
}

#[wasm_bindgen(js_name = highestClaimLevel)]
pub fn highest_claim_level(receipt: &[u8]) -> Result<String> {
    Ok(drop_in::highest_claim_level(receipt)?.into())
}

#[wasm_bindgen(js_name = claimLevelIssues)]
pub fn claim_level_issues(receipt: &[u8], level: &str) -> Result<String> {
    Ok(drop_in::claim_level_issues(receipt, level)?)
}

#[wasm_bindgen(js_name = reviewIssues)]
pub fn review_issues(receipt: &[u8]) -> Result<Option<String>> {
    Ok(drop_in::review_issues(receipt)?)
}

#[wasm_bindgen(js_name = traceRoot)]
pub fn trace_root(spans: &[u8], rounding: bool) -> Result<String> {
    Ok(drop_in::trace_root(spans, rounding)?)
}
