//! `awr keygen`.

use std::path::{Path, PathBuf};

use awr_model::SigningKey;
use awr_model::receipt::parse_id;
use awr_tree::Git;
use zeroize::Zeroizing;

use crate::exit::{Exit, Failure};
use crate::{files, output};

#[derive(clap::Args)]
#[command(after_help = "The public key goes to standard output, as a JWKS for awr-verify --keys.")]
pub(super) struct Args {
    /// The new file for the private key. Only its owner can read it, and it replaces nothing
    #[arg(long, short, alias = "output", value_name = "FILE")]
    out: PathBuf,

    /// The kid in the JWKS; give the same when signing [default: the RFC 7638 thumbprint]
    #[arg(long, value_name = "KID", allow_hyphen_values = true, value_parser = parse_id)]
    key_id: Option<String>,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    if files::is_stdin(&args.out) {
        return Err(Failure::new(Exit::Usage, "a private key is never printed").help("name a file"));
    }
    let key = create(&args.out)?;
    // Otherwise the next `git add .` would commit the secret.
    match Git::default().exclude(&args.out) {
        Ok(true) => output::note("the key is in a Git working tree, so it is now in info/exclude"),
        Ok(false) => {}
        Err(why) => {
            output::note(format_args!("Git may not ignore the key; do not commit it: {why}"))
        }
    }
    let public = key.public_key();
    output::print(&(public.to_jwks(&args.key_id.unwrap_or_else(|| public.thumbprint())) + "\n"))?;
    Ok(Exit::Success)
}

/// Makes a key in a new file that only its owner can read.
pub(super) fn create(path: &Path) -> Result<SigningKey, Failure> {
    let mut seed = Zeroizing::new([0; 32]);
    getrandom::fill(&mut *seed).map_err(|error| {
        Failure::new(Exit::Internal, format_args!("the system gave no random bytes: {error}"))
    })?;
    let key = SigningKey::from_seed(&seed);
    output::create_private(path, &key.to_pem())?;
    Ok(key)
}
