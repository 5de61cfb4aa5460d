#![doc = include_str!("../README.md")]

mod commands;
mod output;
mod reading;
mod recorder;
mod remote;
mod secret;
mod settings;
mod store;

use awr_verify::{exit, faults, files, inputs, keys, policy_file, spans, terminal};
pub use commands::main;
