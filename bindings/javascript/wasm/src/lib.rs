//! The WebAssembly half of the npm package. Each export passes its arguments to `awr-bindings`,
//! which documents it.
#![expect(unreachable_pub, reason = "wasm-bindgen exports what is `pub`, wherever it is")]

mod drop_in;
mod error;
mod produce;
mod verify;
