//! The whole pipeline: both scopes agree, and a valid receipt can be read, written and signed.
#![no_main]

use std::sync::LazyLock;

use awr_model::digest::{Encoding, Signatures, attach, content_hash};
use awr_model::schema::Scope;
use awr_model::sig::{Header, sign};
use awr_model::{
    ContentState, CryptoState, Document, IntegrityReport, SigningKey, Validation, Verifier,
};

static KEY: LazyLock<SigningKey> = LazyLock::new(|| SigningKey::from_seed(&[7; 32]));
static VERIFIER: LazyLock<Verifier> = LazyLock::new(|| Verifier::new().keys(KEY.public_key()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let first = VERIFIER.verify(bytes);
    serde_json::to_vec(&(first.validation(), first.integrity().and_then(IntegrityReport::of)))
        .unwrap();
    match first.validation() {
        Validation::Unreadable(error) => assert!(!error.to_string().contains(char::is_control)),
        Validation::Invalid(issues) => {
            let all = Verifier::new().scope(Scope::All).verify(bytes);
            let Validation::Invalid(all) = all.validation() else { panic!("the scopes disagree") };
            assert!(all.truncated() || all.listed().contains(&issues.listed()[0]));
            assert!(all.listed().iter().all(|issue| !issue.to_string().contains(char::is_control)));
        }
        Validation::Valid(_) => {
            let (document, integrity) = (first.document().unwrap(), first.integrity().unwrap());
            assert!(IntegrityReport::of(integrity).is_some());
            let typed = serde_json::to_string(&first.receipt().unwrap()).unwrap();
            let hash = content_hash(Document::parse(typed).unwrap().root()).unwrap();
            assert_eq!(hash, integrity.content.computed);

            let hashed = attach(document, Encoding::Base64, Signatures::Drop).unwrap();
            let signed = sign(&Document::parse(hashed).unwrap(), &KEY, &Header::new("k")).unwrap();
            let again = VERIFIER.verify(signed.as_bytes());
            let integrity = again.integrity().unwrap();
            assert_eq!(
                (integrity.content.state, integrity.content.computed),
                (ContentState::Verified, hash)
            );
            assert_eq!(integrity.signatures[0].cryptographic_state, CryptoState::Verified);
        }
    }
});
