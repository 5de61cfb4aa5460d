//! Verifying, and reports.

use std::io::{self, Read};

use wasm_bindgen::prelude::*;

use crate::error::Result;

#[wasm_bindgen]
#[derive(Default)]
pub struct Keys(Vec<Vec<u8>>);

#[wasm_bindgen]
impl Keys {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, text: Vec<u8>) {
        self.0.push(text);
    }
}

#[wasm_bindgen]
pub struct Verifier(awr_bindings::Verifier);

#[wasm_bindgen]
impl Verifier {
    #[wasm_bindgen(constructor)]
    pub fn new(
        keys: Keys,
        trust: Option<Vec<u8>>,
        strict: bool,
        log: Option<Vec<u8>>,
    ) -> Result<Self> {
        let verifier = awr_bindings::Verifier::new(&keys.0, trust.as_deref(), strict)?;
        Ok(Self(verifier.with_log(log.as_deref())?))
    }

    pub fn verify(&self, receipt: &[u8]) -> String {
        self.0.verify(receipt).json
    }

    #[wasm_bindgen(js_name = verifyWith)]
    pub fn verify_with(
        &self,
        receipt: &[u8],
        spans: Option<Vec<u8>>,
        proof: Option<Vec<u8>>,
    ) -> Result<String> {
        Ok(self.0.verify_with(receipt, spans.as_deref(), proof.as_deref())?.json)
    }
}

#[wasm_bindgen]
extern "C" {
    /// An object whose `read` fills the start of a buffer, gives the length, and never throws.
    pub type Source;

    #[wasm_bindgen(method, js_name = read)]
    fn read_into(this: &Source, buffer: &mut [u8]) -> usize;
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.read_into(buffer))
    }
}

#[wasm_bindgen]
pub struct Archive(awr_bindings::Archive);

#[wasm_bindgen]
impl Archive {
    #[wasm_bindgen(constructor)]
    pub fn new(source: Source) -> Result<Self> {
        Ok(Self(awr_bindings::Archive::open(source)?))
    }

    #[wasm_bindgen(js_name = verifyNext)]
    pub fn verify_next(&mut self, verifier: &Verifier) -> Vec<String> {
        self.0.verify_next(&verifier.0).into_iter().map(|answer| answer.json).collect()
    }
}

#[wasm_bindgen]
pub struct Reporter(awr_bindings::Reporter);

#[wasm_bindgen]
impl Reporter {
    #[wasm_bindgen(constructor)]
    pub fn new(verifier: &Verifier) -> Self {
        Self(awr_bindings::Reporter::new(&verifier.0))
    }

    pub fn add(&mut self, name: &str, receipt: &[u8]) {
        self.0.add(name, receipt);
    }

    #[wasm_bindgen(js_name = addUnlessArchive)]
    pub fn add_unless_archive(&mut self, name: &str, bytes: &[u8]) -> bool {
        self.0.add_unless_archive(name, bytes)
    }

    #[wasm_bindgen(js_name = addNext)]
    pub fn add_next(&mut self, name: &str, archive: &mut Archive) -> bool {
        self.0.add_next(name, &mut archive.0)
    }

    pub fn count(&self) -> usize {
        self.0.count()
    }

    pub fn write(&self, format: &str) -> Result<String> {
        Ok(self.0.write(format)?)
    }

    pub fn failures(&self) -> String {
        self.0.failures()
    }
}

#[wasm_bindgen]
pub fn stylesheet() -> String {
    awr_bindings::STYLESHEET.into()
}

#[wasm_bindgen(js_name = maxReceiptBytes)]
pub fn max_receipt_bytes() -> usize {
    awr_bindings::MAX_BYTES
}
