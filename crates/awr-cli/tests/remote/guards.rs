//! Where the key never goes.

use crate::mock::{Ledger, Mock, response};
use crate::support::{Ran, Sandbox};
use crate::{KEY, command, receipts, run};

const COMMANDS: [&[&str]; 2] = [&["push", "r.json"], &["pull"]];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("r.json", &receipts(1)[0]);
    sandbox
}

#[test]
fn plain_http_beyond_this_machine_is_refused_before_any_connection() {
    // Without the guard, the request would go to this proxy, and no further.
    let proxy = Mock::start(|_| response(400, "", ""));
    for args in COMMANDS {
        let sandbox = sandbox();
        let mut command = command(&sandbox, "http://ledger.invalid", args);
        let ran = Ran::from(command.env("ALL_PROXY", &proxy.url).output().unwrap());
        ran.exits(64).says("will not send a key to ledger.invalid over plain HTTP");
    }
    assert!(proxy.take_requests().is_empty());
}

#[test]
fn a_proxy_from_the_environment_never_sees_the_key() {
    let (server, proxy) = (Mock::of(&Ledger::default()), Mock::start(|_| response(403, "", "")));
    let sandbox = sandbox();
    for variable in ["ALL_PROXY", "http_proxy", "HTTP_PROXY", "HTTPS_PROXY"] {
        for args in COMMANDS {
            let mut command = command(&sandbox, &server.url, args);
            Ran::from(command.env(variable, &proxy.url).output().unwrap()).exits(0);
        }
    }
    assert!(proxy.take_requests().is_empty());
    let header = format!("authorization: Bearer {KEY}\r\n");
    assert!(server.take_requests().iter().all(|request| request.head.contains(&header)));
}

#[test]
fn no_redirect_is_followed() {
    let target = Mock::of(&Ledger::default());
    for status in [301, 302, 303, 307, 308] {
        let location = format!("location: {}/api/v1/work-ledger/pull?after=0\r\n", target.url);
        let server = Mock::start(move |_| response(status, &location, ""));
        for args in COMMANDS {
            run(&sandbox(), &server.url, args).exits(64).says("never follows a redirect");
        }
    }
    assert!(target.take_requests().is_empty());
}

#[test]
fn only_an_api_key_is_sent_and_none_is_quoted() {
    let (server, sandbox) = (Mock::of(&Ledger::default()), sandbox());
    for token in ["", "secret-of-another-kind", "oxk_secret\r\nx-other: 1"] {
        let ran = Ran::from(
            command(&sandbox, &server.url, &["pull"]).env("AWR_TOKEN", token).output().unwrap(),
        );
        assert!(!ran.exits(64).says("AWR_TOKEN").stderr.contains("secret"));
    }
    let with_password = server.url.replace("//", "//me:secret@");
    assert!(!run(&sandbox, &with_password, &["pull"]).exits(64).stderr.contains("secret"));
    assert!(server.take_requests().is_empty());
}

#[test]
fn a_refusal_names_its_cause_as_text_and_is_not_tried_again() {
    let refusal = r#"{"error": {"code": "forbidden", "message": "no\u001b[2J"}}"#;
    let server = Mock::start(move |_| response(403, "", refusal));
    let page = Mock::start(|_| response(200, "", "<html>Sign in</html>"));
    for args in COMMANDS {
        run(&sandbox(), &server.url, args).exits(64).says(r"403 Forbidden: no\u001b[2J");
        assert_eq!(server.take_requests().len(), 1);
        let ran = run(&sandbox(), &page.url, args).exits(70).says("not one that awr-server gives");
        assert_eq!(ran.stdout, "");
    }
}
