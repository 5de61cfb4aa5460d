#![doc = include_str!("../README.md")]

mod commands;
mod output;
mod secret;
mod settings;

use awr_tree as tree;
use awr_verify::{exit, faults, files, inputs, keys, policy_file, spans, terminal};
pub use commands::main;
