//! Splits a stream of many receipts into one receipt at a time, in constant memory.
//!
//! ```
//! use awr_model::archive::{Framing, Place, Reader};
//!
//! let mut reader = Reader::new(&b"{\"a\": 1}\n\n{\"a\": 2}\n"[..], Framing::Lines);
//! let (mut bytes, mut places) = (Vec::new(), Vec::new());
//! while let Some(record) = reader.read_into(&mut bytes) {
//!     let verification = awr_model::Verifier::new().verify(&bytes[record.range?]);
//!     assert!(verification.valid().is_none());
//!     places.push(record.place);
//!     bytes.clear();
//! }
//! assert_eq!(places, [Place::Line(1), Place::Line(3)]);
//! # Ok::<(), awr_model::TextError>(())
//! ```

mod boundary;
mod decompress;
mod reader;
mod transcode;

pub use boundary::Boundary;
pub use decompress::{decompress, is_compressed};
pub use reader::{Framing, Place, Reader, Record};
pub use transcode::Transcoder;
