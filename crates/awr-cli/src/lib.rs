#![doc = include_str!("../README.md")]

mod commands;
mod output;
mod secret;
mod tree;

use awr_verify::{exit, faults, files, inputs, keys, policy_file, spans, terminal};
pub use commands::main;
