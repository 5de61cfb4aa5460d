//! The files that a pattern names.

use awr_tree::{Git, Pattern};

use crate::Scratch;

#[test]
fn a_pattern_names_what_a_shell_would_and_all_that_is_in_a_folder() {
    let scratch = Scratch::new();
    scratch.sh("mkdir -p dist/deep build/lib 'app/[[...team-id]]' 'app/[id]' '{{name}}'
        touch dist/a.js dist/deep/b.js build/lib/c.js é.md 語.md ab.md 'app/[[...team-id]]/p.ts'
        touch 'app/[id]/q.ts' app/d '{{name}}/r.py' '*'
        ln -s ../build/lib dist/lib; ln -s .. dist/deep/up");
    let dist = &["dist/a.js", "dist/deep/b.js", "dist/lib/c.js"][..];
    let cases: [(&str, &[&str]); 19] = [
        ("dist", dist),
        ("dis?", dist),
        ("dist/**", dist),
        ("dist/**/*.js", dist),
        ("dist/[al]*", &["dist/a.js", "dist/lib/c.js"]),
        ("dist/lib/c.js", &["dist/lib/c.js"]),
        ("dist/lib/../lib/c.js", &["build/lib/c.js"]),
        ("?.md", &["é.md", "語.md"]),
        ("[à-ü].md", &["é.md"]),
        ("[^é].md", &["語.md"]),
        ("{é,{a,x}b}.md", &["ab.md", "é.md"]),
        ("{dist/a,build/*/c}.js", &["build/lib/c.js", "dist/a.js"]),
        ("app/[[...team-id]]/*.ts", &["app/[[...team-id]]/p.ts"]),
        ("app/[id]", &["app/[id]/q.ts"]),
        ("{{name}}/*", &["{{name}}/r.py"]),
        ("\\*", &["*"]),
        ("*.none", &[]),
        // A file that is named and missing is listed, without a digest.
        ("app/[slug]/gone.ts", &["app/[slug]/gone.ts?"]),
        ("gone", &["gone?"]),
    ];
    let top = scratch.path("repo");
    for (pattern, expected) in cases {
        let artifacts = Git::default().artifacts(&[Pattern::parse(pattern).unwrap()], &top, &top);
        let mut names = Vec::new();
        for artifact in artifacts.recorded {
            names.push(artifact.name + if artifact.digest.is_some() { "" } else { "?" });
        }
        assert_eq!(names, expected, "{pattern}");
    }
}

#[test]
fn a_malformed_pattern_is_refused() {
    for pattern in ["[a", "{a,b", &"{a,b}".repeat(40)] {
        assert!(Pattern::parse(pattern).is_err(), "{pattern}");
    }
}
