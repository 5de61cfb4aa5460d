//! Key loading: no panic, no unprintable message, and every form of a loaded key loads again.
#![no_main]

use awr_sig::{KeySet, PublicKey, SigningKey};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = awr_model::decode(bytes) else { return };
    let (public, secret) = (PublicKey::parse(&text), SigningKey::parse(&text));
    if let Ok(key) = &public {
        for form in
            [key.to_string(), key.to_hex(), key.to_pem(), key.to_openssh(), key.to_jwks("id")]
        {
            assert_eq!(&PublicKey::parse(&form).unwrap(), key);
        }
    }
    if let Ok(key) = &secret {
        assert_eq!(SigningKey::parse(&key.to_pem()).unwrap().public_key(), key.public_key());
    }
    for error in [public.err(), secret.err(), KeySet::from_jwks(&text).err()].into_iter().flatten()
    {
        assert!(!error.to_string().contains(char::is_control));
    }
});
