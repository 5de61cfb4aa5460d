//! The tree digest: what changes it, and what does not.

use crate::support::Sandbox;
use crate::{evidence, sha256};

/// A repository, and a function `digest NAME` that records the tree in `$S/NAME.json`.
const START: &str = r#"digest() { awr run -q --output "$S/$1.json" -- true; }
    git init -q repo; cd repo; mkdir src; echo a > src/a; echo b > b; ln -s b link
    echo '*.log' > .gitignore; git add .; git commit -qm Start
    "#;

fn tree(sandbox: &Sandbox, name: &str) -> String {
    let receipt = sandbox.receipt(&format!("{name}.json"));
    evidence(&receipt, "tree")["digest"]["value"].as_str().expect("a tree digest").into()
}

fn is_same(setup: &str, change: &str) -> bool {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("{START}{setup}\ndigest before\n{change}\ndigest after")).exits(0);
    tree(&sandbox, "before") == tree(&sandbox, "after")
}

const CLONE: &str = "git add -A; git commit -qm Work --allow-empty
    git -c protocol.file.allow=always clone -q --recursive . ../clone; cd ../clone";
const SUBMODULE: &str = "git clone -q . ../library
    git -c protocol.file.allow=always submodule -q add $S/library lib";

#[test]
fn the_construction_is_the_documented_one() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("{START}echo x > src.sh; chmod +x src.sh; digest r")).exits(0);
    let entries = [
        ("100644", "*.log\n", ".gitignore"),
        ("100644", "b\n", "b"),
        ("120000", "b", "link"),
        ("100755", "x\n", "src.sh"),
        ("100644", "a\n", "src/a"),
    ];
    let lines = entries.map(|(mode, content, path)| format!("{mode} {} {path}\0", sha256(content)));
    assert_eq!(tree(&sandbox, "r"), sha256(format!("awr-tree/v1\0{}", lines.concat())));
}

#[test]
fn every_change_to_the_work_changes_it() {
    for (setup, change) in [
        ("", "touch new"),
        ("", "rm b"),
        ("", "mv b c"),
        ("", "chmod +x b"),
        ("", "ln -sf src/a link"),
        ("", "rm link; printf b > link"),
        ("git update-index --assume-unchanged b", "echo c > b"),
        ("git update-index --skip-worktree b", "echo c > b"),
        ("git update-index --skip-worktree b", "rm b"),
        ("cp -p b ../old", "echo c > b; touch -r ../old b"),
        ("echo a > kept.log; git add -f kept.log", "echo b > kept.log"),
        ("echo src > .git/info/exclude", "mv src ../src; ln -s ../src src"),
        ("rm b; mkdir b; echo a > b/in", "echo b > b/in"),
        ("git init -q inner; echo a > inner/a", "echo b > inner/a"),
        ("rm b; git init -q b; echo a > b/a", "echo b > b/a"),
        (SUBMODULE, "git -C lib update-index --assume-unchanged b; echo c > lib/b"),
        ("", "printf 'b\\r\\n' > b"),
        ("mkdir -p .awr/receipts/deep", "touch .awr/receipts/deep/r.json"),
        ("mkdir -p .awr/receipts", "touch .awr/receipts/run.sh"),
        ("mkdir -p src/.awr/receipts", "touch src/.awr/receipts/r.json"),
        ("git clone -q . ../other; export GIT_DIR=$S/other/.git GIT_WORK_TREE=$S/other", "rm b"),
    ] {
        assert!(!is_same(setup, change), "{setup}; {change}");
    }
}

#[test]
fn nothing_else_changes_it() {
    let odd = r#"for name in 'a b' '-x' '"q"' 'é' '*' $'a\nb' $'t\tab' ':(top)x'; do
        printf 'x\r\n' > "./$name"; done"#;
    for (setup, change) in [
        ("echo c > b; rm src/a; touch new; chmod +x new", CLONE),
        (odd, CLONE),
        (SUBMODULE, CLONE),
        ("rm -rf .git; git init -q", CLONE),
        ("rm b; mkdir b; touch b/in; rm -r src; touch src", CLONE),
        (
            "echo '* text=auto' > .gitattributes; printf 'x\\r\\n' > c; printf '\\0\\r\\n' > d",
            CLONE,
        ),
        ("echo '*.bat eol=crlf' > .gitattributes; echo x > c.bat", CLONE),
        (
            "printf 'x\\r\\n' > c; git add c; git config core.autocrlf true; printf 'y\\r\\n' > b",
            CLONE,
        ),
        ("git config core.filemode false; chmod +x b", CLONE),
        ("", "cd src"),
        ("", "git worktree add -q ../second; cd ../second"),
        ("", "touch b build.log; mkdir empty; chmod g+w b; git rm -q --cached src/a"),
        ("", "awr run -- true; git add .awr"),
    ] {
        assert!(is_same(setup, change), "{setup}; {change}");
    }
}

#[test]
fn the_repository_is_only_read() {
    let state = "find .git -type f -exec cksum {} + | sort";
    let script = format!(
        "{START}touch b new; git config core.fsmonitor 'touch $S/ran'
        {state} > ../before; digest r; {state} | diff ../before -; test ! -e ../ran"
    );
    Sandbox::new().sh(&script).exits(0);
}

#[test]
fn a_tree_that_cannot_be_read_or_does_not_cover_the_folder_is_not_named() {
    for change in ["rm b; mkfifo b", "mkdir x.log; cd x.log", "echo broken > .git/index"] {
        let sandbox = Sandbox::new();
        sandbox.sh(&format!("{START}{change}; digest r")).exits(0);
        assert!(evidence(&sandbox.receipt("r.json"), "tree").is_null(), "{change}");
    }
}

#[test]
fn the_cache_is_not_fooled_by_an_old_mtime() {
    let sandbox = Sandbox::new();
    let script = "head -c 3000000 /dev/zero > large; cp -p b ../old; sleep 2.1
        digest cold; digest warm; test -s $S/cache/awr/*/*
        echo c > b; touch -r ../old b; digest edited
        for file in $S/cache/awr/*/*; do echo damage >> $file; done; digest damaged";
    sandbox.sh(&format!("{START}{script}")).exits(0);
    let [cold, warm, edited, damaged] =
        ["cold", "warm", "edited", "damaged"].map(|it| tree(&sandbox, it));
    assert!(cold == warm && warm != edited && edited == damaged);
}
