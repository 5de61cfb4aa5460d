#![doc = include_str!("../README.md")]

pub mod figures;
mod html;
mod markdown;
mod single;
mod standing;
mod summary;
mod text;
pub mod totals;
mod view;

pub use html::{STYLESHEET, standing_badge, status_badge};
pub use markdown::markdown_text;
pub use standing::distrust_text;
pub use summary::{Entry, Summary};
pub use view::Report;
