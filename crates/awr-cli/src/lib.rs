#![doc = include_str!("../README.md")]

mod commands;
mod log_folder;
mod output;
mod reading;
mod recorder;
mod remote;
mod secret;
mod settings;
mod store;

use awr_verify::{
    exit, faults, files, inputs, keys, log_policy, policy_file, proofs, spans, terminal,
};
pub use commands::main;
