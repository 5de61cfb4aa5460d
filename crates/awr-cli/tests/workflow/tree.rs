//! The tree digest: what changes it, and what does not.

use awr_model::Digest;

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
const COMMIT_CRLF: &str = "printf 'b\\r\\n' > b
    git update-index --cacheinfo 100644 $(git hash-object -w --no-filters b) b";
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
        ("git clone -q . inner", "git -C inner commit -qm More --allow-empty"),
        ("rm b; git clone -q . b", "git -C b commit -qm More --allow-empty"),
        ("echo 'b text eol=lf' > .gitattributes", COMMIT_CRLF),
        ("awr run -q -- true", "echo '* filter=other' >> .awr/.gitattributes"),
        ("export GIT_LITERAL_PATHSPECS=1 GIT_INDEX_FILE=$S/none; echo b >> .gitignore", "rm b"),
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
        ("echo '* text' > .gitattributes; printf 'x\\ry\\r\\n' > c; printf '\\1\\r\\n' > d", CLONE),
        ("git clone -q . inner; touch inner/more", CLONE),
        ("", "git worktree add -q trees/side; git init -q unborn; touch unborn/file"),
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
fn what_a_clone_may_have_otherwise_is_named() {
    let script = format!(
        "{START}{SUBMODULE}; git commit -qm Library; git worktree add -q ../task; cd ../task
        git worktree add -q trees/side; digest r"
    );
    let ran = Sandbox::new().sh(&script).exits(0);
    ran.says("submodule lib is not checked out").says("trees/side is a repository of its own");
}

#[test]
fn the_repository_is_only_read_and_runs_no_program() {
    let state = "find .git -type f -exec cksum {} + | sort";
    let script = format!(
        r#"{START}{POLICY}; printf '#!/bin/sh\ntouch %s/ran; exit 1\n' $S > ../spy; chmod +x ../spy
        echo '* text filter=spy diff=spy merge=spy ident' > .gitattributes; git add .
        git commit -qm Attributes; git checkout -qb other; echo c > b; git commit -qam Other
        printf 'x\r\n' > src/a; touch new
        for name in core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand gpg.program \
            diff.external diff.spy.textconv diff.spy.command merge.spy.driver remote.origin.uploadpack \
            filter.spy.clean filter.spy.smudge filter.spy.process; do git config $name $S/spy; done
        for name in log.showSignature core.untrackedCache core.splitIndex remote.origin.promisor; do
            git config $name true; done
        git config remote.origin.url $S/repo; git config protocol.allow always; mkdir -p .git/hooks
        for hook in post-index-change reference-transaction; do cp ../spy .git/hooks/$hook; done
        {state} > ../before; digest r; awr run --reviews ../r.json -o ../c.json -- true
        awr gate --policy ../policy.toml ../r.json || test $? = 3; {state} | diff ../before -
        awr run -- sh -c "echo $(git rev-parse HEAD^) > .git/refs/heads/other"
        blob=$(git rev-parse HEAD:src/a); rm -f .git/objects/${{blob:0:2}}/${{blob:2}}
        awr gate --policy ../policy.toml ../r.json || test $? = 64; test ! -e ../ran"#
    );
    Sandbox::new().sh(&script).exits(0).says("is missing");
}

/// A policy that trusts `../key`.
const POLICY: &str = "awr keygen --out ../key > /dev/null; awr policy init ../key > ../policy.toml";

/// Puts a `git` on the path that first runs `script`.
fn before_git(script: &str) -> String {
    format!(
        "mkdir $S/bin; cat > $S/bin/git <<'END'\n#!/bin/sh\n{script}\nexec \"$REAL_GIT\" \"$@\"\nEND
        chmod +x $S/bin/git; export REAL_GIT=$(command -v git) PATH=$S/bin:$PATH"
    )
}

#[test]
fn a_tree_that_cannot_be_read_or_does_not_cover_the_folder_is_not_named() {
    for change in [
        "rm b; mkfifo b",
        "mkdir x.log; cd x.log",
        "export GIT_LITERAL_PATHSPECS=1; mkdir x.log; cd x.log",
        "export GIT_CEILING_DIRECTORIES=$PWD; cd src",
        "echo broken > .git/index",
        "git config core.worktree $S",
        &before_git("case $* in *--others*) echo 'warning: some were left out' >&2; esac"),
        &before_git("case $* in *--others*) exit 1; esac"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.sh(&format!("{START}{change}; digest r")).exits(0);
        assert!(evidence(&sandbox.receipt("r.json"), "tree").is_null(), "{change}");
    }
}

#[test]
fn a_committed_folder_cannot_pass_for_the_repository() {
    let script = format!(
        "{START}{POLICY}; git init -q --bare app; cd app; git config core.bare false
        git config core.worktree .; mkdir -p info; echo hidden > info/exclude
        awr run --key ../../key -o $S/r.json -- true; cd ..
        awr gate --policy ../policy.toml --root app ../r.json; echo passed
        touch app/hidden; awr gate --policy ../policy.toml --root app ../r.json"
    );
    Sandbox::new().sh(&script).exits(3).says("passed");
}

#[test]
fn a_file_that_is_deleted_during_the_digest_is_absent() {
    // Git is asked for a file's attributes between two readings of it.
    let delete = before_git("case $* in *check-attr*) rm -f c; esac");
    let script = format!(
        "{START}echo 'c text' > .gitattributes; digest without; {delete}
        awr run -q -o $S/during.json -- sh -c \"printf 'x\\r\\n' > c\"; test ! -e c"
    );
    let sandbox = Sandbox::new();
    sandbox.sh(&script).exits(0);
    assert_eq!(tree(&sandbox, "during"), tree(&sandbox, "without"));
}

#[test]
fn parallel_runs_never_see_each_others_temporary_files() {
    let sandbox = Sandbox::new();
    // The loop sees every file that a digest at that instant would.
    let script = "digest first; (until test -e ../done; do git ls-files --others; done > ../seen) &
        watcher=$!; for n in {1..12}; do awr run -q -- true & runs=\"$runs $!\"; done; wait $runs
        touch ../done; wait $watcher; grep -v -e '^.awr/receipts/[^/]*.json$' -e gitattributes ../seen || true
        n=0; for file in .awr/receipts/*; do cp $file ../$((n += 1)).json; done";
    assert_eq!(sandbox.sh(&format!("{START}{script}")).exits(0).stdout, "");
    for number in 1..=12 {
        assert_eq!(tree(&sandbox, &number.to_string()), tree(&sandbox, "first"));
    }
}

/// A repository whose files are old and large enough to be in the cache.
fn cached() -> Sandbox {
    let sandbox = Sandbox::new();
    let script = "head -c 3000000 /dev/zero > large; cp -p b ../old; sleep 2.1; digest cold";
    sandbox.sh(&format!("{START}{POLICY}; {script}; test -s $S/cache/awr/*/*")).exits(0);
    sandbox
}

#[test]
fn the_cache_is_not_fooled_by_an_old_mtime() {
    let sandbox = cached();
    // The edit keeps the inode, the size and the mtime, and is then old enough to be looked up.
    let script = "cd repo; echo c > b; touch -r ../old b; sleep 2.1; awr run -o ../edited.json true
        for file in $S/cache/awr/*/*; do echo damage >> $file; done; awr run -o ../damaged.json true";
    sandbox.sh(script).exits(0);
    let [cold, edited, damaged] = ["cold", "edited", "damaged"].map(|it| tree(&sandbox, it));
    assert!(cold != edited && edited == damaged);
}

#[test]
fn a_forged_cache_misleads_a_run_but_neither_a_checker_nor_the_gate() {
    let sandbox = cached();
    let file = sandbox.path(sandbox.sh("ls $S/cache/awr/*/*").stdout.trim());
    let mut bytes = std::fs::read(&file).unwrap();
    bytes.truncate(bytes.len() - 32);
    let at = bytes.windows(32).position(|it| it == Digest::of("b\n").0).unwrap();
    bytes[at] ^= 1;
    bytes.extend(Digest::of(&bytes).0);
    std::fs::write(file, bytes).unwrap();

    let script = "cd repo; awr run --key ../key -o ../misled.json -- true
        awr run --reviews ../misled.json -o ../copied.json -- true
        awr run --reviews ../misled.json -o ../in-place.json --in-place -- true
        awr gate --policy ../policy.toml ../misled.json";
    sandbox.sh(script).exits(3).says("another tree");
    assert_ne!(tree(&sandbox, "misled"), tree(&sandbox, "cold"));
    assert_eq!(tree(&sandbox, "copied"), tree(&sandbox, "cold"));
    assert_eq!(tree(&sandbox, "in-place"), tree(&sandbox, "cold"));
}
