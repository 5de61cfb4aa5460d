//! `/verify.html`: the page that verifies receipts in the visitor's browser.
//!
//! Building it takes more than Rust, so the server holds no copy and serves the file of a release.

use std::io::ErrorKind;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context as _, Result};
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse as _, Response};

use crate::http::Problem;

pub(crate) const ROUTE: &str = "/verify.html";

/// The page's bytes, if the server has them.
#[derive(Clone)]
pub(crate) struct VerifyPage(Option<Bytes>);

impl VerifyPage {
    /// Reads the file that was `named`, or else the one beside this program, which need not exist.
    pub(crate) fn load(named: Option<&Path>) -> Result<Self> {
        let path = match (named, env::current_exe()) {
            (Some(path), _) => path.to_owned(),
            (None, Ok(program)) => program.with_file_name("verify.html"),
            (None, Err(_)) => return Ok(Self(None)),
        };
        match fs::read(&path) {
            Err(error) if named.is_none() && error.kind() == ErrorKind::NotFound => Ok(Self(None)),
            read => {
                let bytes = read.with_context(|| format!("cannot read {}", path.display()))?;
                Ok(Self(Some(bytes.into())))
            }
        }
    }

    pub(crate) fn answer(self) -> Response {
        let Some(bytes) = self.0 else {
            let message = "this server has no verify.html; put that of a release, or of \
                `cargo xtask dist`, beside awr-server, or name it with --verify-page";
            return Problem::new(StatusCode::NOT_FOUND, "not_found", message).into_response();
        };
        // The page holds the rest of its policy. Only a header can forbid framing it.
        let headers = [
            (CONTENT_TYPE, "text/html; charset=utf-8"),
            (CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
        ];
        (headers, bytes).into_response()
    }
}
