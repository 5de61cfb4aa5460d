//! Generated repositories. Git's own commit and clone are the independent judge.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use awr_model::Digest;
use awr_tree::Reading;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::Scratch;

const NAMES: &[&[u8]] = &[
    b"a.txt",
    b"b.txt",
    b"c.sh",
    b"d/e.sh",
    b"d/f g/h.txt",
    b"d.bin",
    b"-i.bin",
    b"line\nend.txt",
    b"\"tab\t\".sh",
    b":(top)*.bin",
    "語.txt".as_bytes(),
    b"ignored.log",
    #[cfg(target_os = "linux")]
    b"\xFF.txt",
];
const PIECES: &[&[u8]] = &[
    b"word",
    b"\n",
    b"\n",
    b"\r\n",
    b"\r\n",
    b"\r\n",
    b"\r",
    b"\x01",
    b"\0",
    b"\x1A",
    &[b'x'; 200],
];
const ATTRIBUTES: &[&str] = &[
    "",
    "text",
    "-text",
    "text=auto",
    "eol=lf",
    "text eol=crlf",
    "text=auto eol=crlf",
    "crlf=input",
    "binary",
];
const SETTINGS: &[&str] =
    &["core.autocrlf=false", "core.autocrlf=true", "core.autocrlf=input", "core.eol=crlf"];
const OTHER_REPOSITORIES: &[&str] = &[
    "",
    "",
    "git init -q ../lib; (cd ../lib; printf 'l\\r\\n' > l; save); git submodule -q add ../lib inner",
    "git init -q inner; (cd inner; put n x; save; put untracked x)",
];
/// Each is committed as it is written, past any conversion. `$file` is a file of the tree.
const CHANGES: &[&str] = &[
    "stage 100644 < ../content",
    "stage 100644 < ../content",
    "git cat-file blob \":0:$file\" | sed 's/$/\\r/' | stage \"$mode\"",
    "git cat-file blob \":0:$file\" | tr -d '\\r' | stage \"$mode\"",
    "git cat-file blob \":0:$file\" | stage 100755",
    "printf target | stage 120000",
    "git update-index --force-remove -- \"$file\"",
    "if test -d inner; then (cd inner; put more x; save); git add inner; fi",
];

/// What is at a path of a working tree.
#[derive(Debug, Clone, PartialEq)]
enum Node {
    File { bytes: Vec<u8>, executable: bool },
    Link(PathBuf),
}

#[derive(Debug)]
struct Generated {
    nodes: BTreeMap<&'static [u8], Node>,
    attributes: [&'static str; 3],
    /// Of the first repository, and of its clones.
    settings: [&'static str; 2],
    other_repository: &'static str,
    change: &'static str,
    new_content: Vec<u8>,
}

fn content() -> impl Strategy<Value = Vec<u8>> {
    vec(select(PIECES), 0..7).prop_map(|pieces| pieces.concat())
}

fn node() -> impl Strategy<Value = Node> {
    prop_oneof![
        6 => (content(), any::<bool>()).prop_map(|(bytes, executable)| Node::File { bytes, executable }),
        1 => select(&["a.txt", "d", "../out", "cr\r\nlf"][..]).prop_map(|to| Node::Link(to.into())),
    ]
}

prop_compose! {
    fn generated()(
        nodes in btree_map(select(NAMES), node(), 6..12),
        attributes in [select(ATTRIBUTES), select(ATTRIBUTES), select(ATTRIBUTES)],
        settings in [select(SETTINGS), select(SETTINGS)],
        other_repository in select(OTHER_REPOSITORIES),
        change in select(CHANGES),
        new_content in content(),
    ) -> Generated {
        Generated { nodes, attributes, settings, other_repository, change, new_content }
    }
}

fn write(scratch: &Scratch, generated: &Generated) {
    for (name, node) in &generated.nodes {
        let path = scratch.path("repo").join(OsStr::from_bytes(name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match node {
            Node::Link(target) => symlink(target, path).unwrap(),
            Node::File { bytes, executable } => {
                fs::write(&path, bytes).unwrap();
                let mode = if *executable { 0o755 } else { 0o644 };
                fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
            }
        }
    }
    fs::write(scratch.path("content"), &generated.new_content).unwrap();
    let [txt, sh, bin] = generated.attributes;
    scratch.sh(&format!(
        "printf '%s\\n' '*.txt {txt}' '*.sh {sh}' '*.bin {bin}' '.git* -text' > .gitattributes
        echo '*.log' > .gitignore; git config {}; {}",
        generated.settings[0].replace('=', " "),
        generated.other_repository,
    ));
}

/// Every file and link under `folder`, read without Git and without the library.
fn read(folder: &Path, prefix: &Path, nodes: &mut BTreeMap<PathBuf, Node>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, name) = (entry.path(), prefix.join(entry.file_name()));
        let metadata = entry.metadata().unwrap();
        if entry.file_name() == ".git" {
            continue;
        } else if metadata.is_dir() {
            read(&path, &name, nodes);
        } else if metadata.is_symlink() {
            nodes.insert(name, Node::Link(path.read_link().unwrap()));
        } else {
            let executable = metadata.permissions().mode() & 0o100 != 0;
            nodes.insert(name, Node::File { bytes: fs::read(path).unwrap(), executable });
        }
    }
}

fn seen(scratch: &Scratch, folder: &str) -> BTreeMap<PathBuf, Node> {
    let mut nodes = BTreeMap::new();
    read(&scratch.path(folder), Path::new(""), &mut nodes);
    nodes
}

fn digest(scratch: &Scratch, folder: &str) -> Digest {
    scratch.open(folder).digest(Reading::Everything).unwrap()
}

fn clone(scratch: &Scratch, setting: &str, folder: &str) {
    // A submodule's newest commit is only in the first repository's checkout of it.
    scratch.sh(&format!(
        "git clone -q -c {setting} . ../{folder}; cd ../{folder}
        if test -e .gitmodules; then git clone -q ../repo/inner inner; fi"
    ));
}

proptest! {
    // PROPTEST_CASES and PROPTEST_RNG_SEED ask for more, or for others.
    #![proptest_config(config())]

    #[test]
    fn a_commit_and_a_clone_keep_the_digest_and_a_change_does_not(generated in generated()) {
        let scratch = Scratch::new();
        write(&scratch, &generated);
        fs::create_dir(scratch.path("copy")).unwrap();
        let first = scratch.open("repo").copy_to(&scratch.path("copy")).unwrap().digest();

        scratch.sh("save");
        clone(&scratch, generated.settings[0], "alike");
        clone(&scratch, generated.settings[1], "clone");
        for folder in ["repo", "alike", "clone"] {
            let comparison = scratch.open(folder).compare("HEAD").unwrap();
            prop_assert_eq!(comparison.tree, first, "{}", folder);
            prop_assert_eq!(comparison.changes, [], "{}", folder);
        }
        prop_assert_eq!(seen(&scratch, "copy"), seen(&scratch, "alike"));

        scratch.sh(&format!(
            r#"IFS=$'\t' read -rd '' facts file < <(git ls-files -zs -- '*.txt' '*.sh' '*.bin')
            mode=${{facts%% *}}
            stage() {{ git update-index --cacheinfo "$1" "$(git hash-object -w --stdin)" "$file"; }}
            test "$mode" = 120000 || {{ {}; }}; git commit -qm Change --allow-empty"#,
            generated.change
        ));
        clone(&scratch, generated.settings[1], "changed");
        if seen(&scratch, "changed") != seen(&scratch, "clone") {
            prop_assert_ne!(digest(&scratch, "changed"), first);
        }
        let changed = scratch.open("changed");
        let changes = changed.compare("HEAD^").unwrap().changes;
        let listed: Vec<u8> = changes.iter().flat_map(|it| [&it.path, &b"\0"[..]].concat()).collect();
        prop_assert_eq!(listed, scratch.sh("git diff-tree -r -z --name-only HEAD^ HEAD"));
        prop_assert_eq!(changed.commit_changes("HEAD").unwrap(), changes);
    }
}

fn config() -> Config {
    let mut config =
        Config { failure_persistence: None, max_shrink_iters: 40, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 32;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}
