//! What a policy file may and may not say.

use awr_model::SigningKey;
use awr_policy::Policy;

/// Asserts that a signer followed by `rest` is refused at the text `place`, with `message`.
#[track_caller]
fn refused(rest: &str, place: &str, message: &str) {
    let key = SigningKey::from_seed(&[1; 32]).public_key();
    let signer = format!("[[signer]]\nkey_id = 'a'\nkey = '{key}'\nspeaks_for = ['agent:a']\n");
    let text = signer.clone() + &rest.replace("SIGNER", &signer);
    let error = Policy::parse(&text).expect_err(rest);
    assert_eq!(error.span().map(|span| &text[span]), Some(place), "{error}");
    assert!(error.to_string().contains(message), "{error}");
}

#[test]
fn an_unknown_member_is_refused_at_every_level() {
    refused("revokd = true", "revokd", "unknown field");
    refused("[required]", "required", "unknown field");
    refused("[require]\nsignature = 2", "signature", "`signatures`");
    refused("[[require.check]]\ncommand = ['a']\nby = ['service:ci']\nor = 1", "or", "unknown");
}

#[test]
fn a_value_that_would_weaken_a_rule_is_refused() {
    refused("[require]\nsignatures = 0", "0", "always required");
    refused("[require]\noutcome = []", "[]", "at least one");
    refused("[require]\noutcome = ['ok']", "'ok'", "succeeded");
    refused("[require]\ntree = 'all'", "'all'", "current");
    refused("[require]\nfiles = 'matches'", "'matches'", "match");
    refused("[require]\nclaim_level = 'tested'", "'tested'", "checked");
    refused("[require]\nmax_cost = {}", "{}", "at least one");
    refused("[require]\nmax_cost = { USD = nan }", "nan", "finite");
    refused("[require]\nmax_cost = { XXX = 1 }", "XXX", "unknown cost");
    refused("[require]\nmax_cost = { usd = 1 }", "usd", "capitals");
    refused("[[require.check]]\ncommand = []\nby = ['service:ci']", "[]", "at least one");
    refused("[[require.check]]\ncommand = ['a']\nby = []", "[]", "at least one");
    refused("[require]\nactions = ['*.edit']", "['*.edit']", "final *");
    refused("[require]\nprotected = ['!docs']", "['!docs']", "list each pattern");
    refused("[require]\nprotected = ['*.{a,b}']", "['*.{a,b}']", "list each pattern");
    refused("[require]\nprotected = ['../a']", "['../a']", "from the top");
    refused("[require]\nunrecorded = 'allowed'", "'allowed'", "allow");
    refused("[require.approval]\nby = ['agent:*']", "['agent:*']", "only people");
    refused("[require.approval]\ncount = -1", "-1", "0 or more");
    refused("[[require.check]]\ncommand = ['a']", "[[require.check]]", "`by`");
}

#[test]
fn a_signer_must_be_sound() {
    refused("SIGNER", "'a'", "earlier signer");
    refused("not_after = 2027-01-01", "2027-01-01", "a zone");
    let window = "not_before = 2027-01-02T00:00:00Z\nnot_after = '2027-01-01T00:00:00Z'";
    refused(window, "'2027-01-01T00:00:00Z'", "before not_before");
    refused("[[signer]]\nkey = 'abc'", "'abc'", "awr key");
    refused("[[signer]]\nspeaks_for = ['ci']", "['ci']", "TYPE:ID");
}

#[test]
fn an_empty_or_huge_policy_is_refused() {
    assert!(Policy::parse("").unwrap_err().to_string().contains("no [[signer]]"));
    assert!(Policy::parse(&"#".repeat(2 << 20)).unwrap_err().to_string().contains("too large"));
}
