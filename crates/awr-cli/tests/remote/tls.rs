//! A push over TLS, to a mock on loopback with a certificate of its own.

use std::io::Write;
use std::net::TcpListener;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::mock::{Ledger, read};
use crate::support::{Ran, Sandbox};
use crate::{command, receipts};

/// Writes `NAME.pem`, a self-signed certificate for `subject`, and `NAME.key`.
fn certify(sandbox: &Sandbox, name: &str, subject: &str) {
    let script = format!(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
         -addext subjectAltName={subject} -addext basicConstraints=critical,CA:FALSE \
         -keyout {name}.key -out {name}.pem"
    );
    sandbox.sh(&script).exits(0);
}

/// Serves `ledger` with the certificate `name`, and returns the URL.
fn serve(sandbox: &Sandbox, name: &str, ledger: Ledger) -> String {
    let certificate = CertificateDer::from_pem_file(sandbox.path(&format!("{name}.pem"))).unwrap();
    let key = PrivateKeyDer::from_pem_file(sandbox.path(&format!("{name}.key"))).unwrap();
    #[expect(deprecated, reason = "it is the provider of the client too")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth().with_single_cert(vec![certificate], key);
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let connection = ServerConnection::new(config.clone()).unwrap();
            let mut stream = StreamOwned::new(connection, stream.unwrap());
            // A client that refuses the certificate sends no request.
            if let Ok(request) = read(&mut stream) {
                let _ = stream.write_all(&ledger.answer(&request)).and_then(|()| stream.flush());
            }
        }
    });
    url
}

#[test]
#[ignore = "needs OpenSSL"]
fn receipts_go_only_to_a_server_whose_certificate_is_trusted_for_its_name() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(1));
    sandbox.write("r.json", &lines[0]);
    certify(&sandbox, "own", "IP:127.0.0.1");
    certify(&sandbox, "other", "DNS:other.example");
    let push = |served: &str, trusted: &str| {
        let url = serve(&sandbox, served, ledger.clone());
        let mut command = command(&sandbox, &url, &["push", "r.json"]);
        command.env("SSL_CERT_FILE", format!("{trusted}.pem")).env_remove("SSL_CERT_DIR");
        Ran::from(command.output().unwrap())
    };
    push("own", "other").exits(70).says("certificate").says("SSL_CERT_FILE");
    push("other", "other").exits(70).says("certificate");
    assert!(ledger.lines().is_empty());
    push("own", "own").exits(0).says("Pushed 1 new receipt.");
    assert_eq!(ledger.lines(), lines);
}
