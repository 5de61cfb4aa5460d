//! `awr key`.

use std::ffi::OsString;
use std::path::PathBuf;

use awr_model::receipt::parse_id;

use crate::exit::{Exit, Failure};
use crate::output;
use crate::secret::Source;

// A PEM key pasted by mistake starts with a hyphen, and clap would repeat what it refuses.
#[derive(clap::Args)]
pub(super) struct Args {
    /// A private key (PKCS#8, OpenSSH, JWK) or a public one (JWK, JWKS, PEM, OpenSSH)
    #[arg(value_name = "FILE", allow_hyphen_values = true, required_unless_present = "key_env")]
    file: Option<PathBuf>,

    /// The environment variable that holds the key
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, conflicts_with = "file")]
    key_env: Option<OsString>,

    /// The form to print
    #[arg(long, short, value_enum, default_value_t = Format::Jwks)]
    format: Format,

    /// The kid of a JWK or JWKS [default: a private JWK's own, or the RFC 7638 thumbprint]
    #[arg(long, value_name = "KID", allow_hyphen_values = true, value_parser = parse_id)]
    key_id: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Jwks,
    Jwk,
    Pem,
    Base64url,
    Hex,
    Openssh,
    Thumbprint,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let source = Source::of(args.file.as_deref(), args.key_env.as_deref());
    let (key, own_id) = source.expect("clap requires one").public_half_and_id()?;
    let key_id = args.key_id.unwrap_or(own_id);
    let text = match args.format {
        Format::Jwks => key.to_jwks(&key_id),
        Format::Jwk => key.to_jwk(&key_id),
        Format::Pem => key.to_pem(),
        Format::Base64url => key.to_string(),
        Format::Hex => key.to_hex(),
        Format::Openssh => key.to_openssh(),
        Format::Thumbprint => key.thumbprint(),
    };
    output::print(&format!("{}\n", text.trim_end())).map(|()| Exit::Success)
}
