//! Errors as JavaScript throws them.

use wasm_bindgen::prelude::*;

pub(crate) type Result<T> = std::result::Result<T, Thrown>;

/// Becomes an `AgentWorkReceiptValidationError` if it has issues, and else a `TypeError`.
pub struct Thrown(awr_bindings::Error);

#[wasm_bindgen(raw_module = "../errors.js")]
extern "C" {
    #[wasm_bindgen(js_name = nativeError)]
    fn native_error(message: String, issues: Option<String>) -> JsValue;
}

impl From<awr_bindings::Error> for Thrown {
    fn from(error: awr_bindings::Error) -> Self {
        Self(error)
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(error): Thrown) -> Self {
        native_error(error.message, error.issues)
    }
}
