//! Our hooks go into a settings file and come out again, and all else stays as it was written.

use awr_record::Agent;
use awr_record::settings::{Installed, install, installed, remove};

#[test]
fn every_other_byte_survives() {
    for own in [
        "{\"z\":1.50,\"a\":\"\\u00e9\"}",
        "\u{FEFF}{\r\n    \"z\": 12345678901234567890\r\n}",
        "{\n  \"hooks\": {\n    \"Mine\": [],\n    \"SessionStart\": [ {\"matcher\": \"x\"} ]\n  },\n  \"a\": []\n}\n",
    ] {
        for agent in Agent::ALL {
            assert_eq!(installed(agent, own).unwrap(), Installed::No);
            let with_ours = install(agent, own).unwrap();
            assert_eq!(installed(agent, &with_ours).unwrap(), Installed::Yes);
            assert_eq!(install(agent, &with_ours).unwrap(), with_ours);
            assert_eq!(remove(agent, &with_ours).unwrap().as_deref(), Some(own));
        }
    }
}

#[test]
fn a_file_that_holds_only_our_hooks_goes() {
    for agent in Agent::ALL {
        assert_eq!(remove(agent, &install(agent, "").unwrap()).unwrap(), None);
    }
}

#[test]
fn a_hook_that_was_put_beside_ours_stays() {
    let both = r#"{"hooks": {"Stop": [{"hooks": [{"command": "awr hook claude || true"}, {"command": "say"}]}]}}"#;
    assert_eq!(installed(Agent::Claude, both).unwrap(), Installed::Partly);
    let rest = r#"{"hooks": {"Stop": [{"hooks": [{"command": "say"}]}]}}"#;
    assert_eq!(remove(Agent::Claude, both).unwrap().as_deref(), Some(rest));
}

#[test]
fn hooks_that_are_turned_off_do_not_count() {
    let text = install(Agent::Claude, r#"{"disableAllHooks": true}"#).unwrap();
    assert_eq!(installed(Agent::Claude, &text).unwrap(), Installed::Disabled);
}
