//! A working tree against its base.

use std::path::PathBuf;

use awr_model::Digest;
use awr_tree::{ATTRIBUTES_TEXT, Error};

use crate::Scratch;

/// The paths that differ from `main`, which holds `setup`, after `change` on a branch.
#[track_caller]
fn changed(setup: &str, change: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.sh(&format!("{setup}\nsave; git checkout -qb topic\n{change}"));
    let changes = scratch.open("repo").compare("main").unwrap().changes;
    changes.into_iter().map(|change| String::from_utf8(change.path).unwrap()).collect()
}

#[test]
fn the_disk_is_believed_and_the_index_is_not() {
    let setup = "put f a; ln -s f link";
    for change in [
        "put f b",
        "rm f",
        "chmod +x f",
        "git update-index --assume-unchanged f; put f b",
        "git update-index --skip-worktree f; rm f",
        "put f b; save; git replace $(git rev-parse main) $(git rev-parse HEAD)",
    ] {
        assert_eq!(changed(setup, change), ["f"], "{change}");
    }
    assert_eq!(changed(setup, "rm link; printf f > link"), ["link"]);
    assert_eq!(changed(setup, "put f b; save; put f a"), [""; 0]);
    assert_eq!(
        changed(setup, "git checkout -q main; put g a; save; git checkout -q topic"),
        [""; 0]
    );
    let sha256 = "rm -rf .git; git init -q -b main --object-format=sha256; put f a; put g a";
    assert_eq!(changed(sha256, "put g b"), ["g"]);
}

#[test]
fn what_a_checkout_rewrites_is_no_change() {
    for attributes in ["eol=crlf", "ident", "ident eol=crlf", "working-tree-encoding=UTF-16LE"] {
        let setup = format!(
            "echo '$Id$' > f; save; echo 'f {attributes}' > .gitattributes; rm f; git checkout f
            test \"$(cat -v f)\" != '$Id$'"
        );
        assert_eq!(changed(&setup, ""), [""; 0], "{attributes}");
        assert_eq!(changed(&setup, "printf ab > f"), ["f"], "{attributes}");
    }
}

#[test]
fn a_pointer_stands_for_its_file_only_where_git_lfs_would_replace_it() {
    let pointer = |text: &str| {
        let oid = Digest::of(text);
        format!(
            "printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:{oid}\\nsize 3\\n' > f"
        )
    };
    let in_lfs = format!("echo 'f filter=lfs -text' > .gitattributes; {}", pointer("one"));
    assert_eq!(changed(&in_lfs, ""), [""; 0]);
    assert_eq!(changed(&in_lfs, "printf one > f"), [""; 0]);
    assert_eq!(changed(&in_lfs, "printf two > f"), ["f"]);
    assert_eq!(changed(&in_lfs, "echo hidden >> f"), ["f"]);
    assert_eq!(changed(&pointer("one"), "printf one > f"), ["f"]);
    assert_eq!(changed("printf one > f", &pointer("one")), ["f"]);

    let scratch = Scratch::new();
    scratch.sh(&format!("{in_lfs}; save; git checkout -qb topic; {}; save", pointer("two")));
    let repository = scratch.open("repo");
    let changes = repository.compare("main").unwrap().changes;
    let digests = [changes[0].before, changes[0].after].map(|state| state.unwrap().digest);
    assert_eq!(digests, [Digest::of("one"), Digest::of("two")]);
    assert_eq!(repository.commit_changes("HEAD").unwrap(), changes);
}

#[test]
fn a_submodule_is_its_commit_whether_or_not_it_is_checked_out() {
    let setup = "git init -q ../lib; (cd ../lib; put l a; save; put l b; save)
        git submodule -q add ../lib lib";
    assert_eq!(changed(setup, ""), [""; 0]);
    assert_eq!(changed(setup, "git submodule -q deinit lib"), [""; 0]);
    assert_eq!(changed(setup, "git -C lib checkout -q HEAD^"), ["lib"]);
}

#[test]
fn receipts_are_sorted_out_and_are_no_changes() {
    let scratch = Scratch::new();
    scratch.sh(&format!(
        "mkdir -p .awr/receipts; cd .awr/receipts; echo '*.json eol=crlf' > ../../.gitattributes
        for name in kept edited removed; do put $name.json $name; done; save; git checkout -qb topic
        rm kept.json; git checkout kept.json; put edited.json other; rm removed.json
        printf '{ATTRIBUTES_TEXT}' > ../.gitattributes
        put new.json new; put gone.json gone; put over.json first; save
        rm gone.json new.json; git checkout new.json; put over.json second; ln -s new.json link.json
        put notes.txt x; save; put ignored.json x; mkdir ../../.git/info
        echo ignored.json > ../../.git/info/exclude"
    ));
    let repository = scratch.open("repo");
    let comparison = repository.compare("main").unwrap();
    let path = |name: &str| PathBuf::from(format!(".awr/receipts/{name}.json"));
    assert_eq!(comparison.receipts.earlier, [path("kept")]);
    assert_eq!(comparison.receipts.edited, [path("edited")]);
    assert_eq!(comparison.receipts.removed, [path("removed")]);
    assert_eq!(comparison.receipts.new, ["ignored", "new", "over"].map(path));
    let changed: Vec<_> = comparison.changes.iter().map(|change| &change.path).collect();
    assert_eq!(changed, [b".awr/receipts/link.json", b".awr/receipts/notes.txt"]);
    let dropped = [(path("gone"), b"gone\n\n\n".to_vec()), (path("over"), b"first\n\n\n".to_vec())];
    assert_eq!(repository.dropped_receipts(&comparison).unwrap(), dropped);
    assert_eq!(
        repository.file_at("main", ".awr/receipts/removed.json").unwrap().unwrap(),
        b"removed\n\n\n"
    );
    assert_eq!(repository.file_at("main", ".awr/receipts/new.json").unwrap(), None);
}

#[test]
fn a_receipt_that_only_a_merge_held_is_dropped_and_one_of_the_base_is_not() {
    let scratch = Scratch::new();
    scratch.sh(
        "save; git branch topic; mkdir -p .awr/receipts; put .awr/receipts/base.json x; save
        git checkout -q topic; put f x; save; git merge -q --no-commit main
        put .awr/receipts/merge.json x; save; rm .awr/receipts/merge.json; save",
    );
    let repository = scratch.open("repo");
    let dropped = repository.dropped_receipts(&repository.compare("main").unwrap()).unwrap();
    assert_eq!(dropped, [(".awr/receipts/merge.json".into(), b"x\n\n\n".to_vec())]);
}

#[test]
fn a_base_that_cannot_be_found_is_named() {
    let scratch = Scratch::new();
    scratch.sh("put f a; save; git checkout -qb topic; put f b; save; git tag twice; git branch twice main
        git checkout -q --orphan apart; save Apart; git checkout -q topic
        git clone -q --depth 1 --no-single-branch file://$PWD ../shallow
        git config uploadpack.allowFilter true; git clone -q --filter=blob:none file://$PWD ../partial");
    let repository = scratch.open("repo");
    for name in ["nowhere", "--all", "", "main\ntopic", "main:f"] {
        assert!(repository.compare(name).is_err(), "{name}");
    }
    assert!(matches!(repository.compare("nowhere"), Err(Error::UnknownRevision(_))));
    assert!(matches!(repository.compare("apart"), Err(Error::NoMergeBase(_))));
    assert!(repository.compare("twice").unwrap_err().to_string().contains("ambiguous"));
    assert!(matches!(scratch.open("shallow").compare("origin/main"), Err(Error::Shallow(_))));
    let partial = scratch.open("partial").compare("origin/main");
    assert!(matches!(partial, Err(Error::MissingObject(_))), "{partial:?}");
}
