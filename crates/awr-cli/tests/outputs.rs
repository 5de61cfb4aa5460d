//! What an `--output` may not replace.

mod support;

use support::{Sandbox, fixture};

#[test]
fn no_output_replaces_an_input_or_unsigns_a_file() {
    let sandbox = Sandbox::new();
    let names =
        ["signed.json", "minimal.json", "evaluation.json", "spans.jsonl", "keys/test.jwks.json"];
    for name in names {
        sandbox.write(name, fixture(name));
    }
    for (line, why) in [
        ("trace prove spans.jsonl --span-id f275c29b4d868829 -o ./spans.jsonl", "an input"),
        ("trace commit evaluation.json spans.jsonl -o spans.jsonl", "an input"),
        ("report signed.json --keys keys/test.jwks.json -o keys/test.jwks.json", "an input"),
        ("canon minimal.json -o minimal.json", "an input"),
        ("hash minimal.json -o signed.json", "a signed receipt"),
        ("report minimal.json -o signed.json", "names a .json file"),
    ] {
        sandbox.awr(&line.split(' ').collect::<Vec<_>>()).exits(64).says(why);
    }
    assert_eq!(names.map(|name| sandbox.read(name)), names.map(fixture));
}
