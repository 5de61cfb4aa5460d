//! Two people and a repository whose policy limits the cost and protects `db`.

use crate::support::{Ran, Sandbox};

/// Two people, each with a home and settings of their own, share one checkout by turns.
const PRELUDE: &str = r#"
cd "$S/repo"
as() {
    export HOME=$S/$1 XDG_CONFIG_HOME=$S/$1/config
    mkdir -p "$HOME"; rm -rf .git/awr; awr init --name "$1" > /dev/null
}
save() { git add -A; git commit -q --allow-empty -m "${1:-Work}"; }
step() { awr run -q --cost "USD:${2:-1}" -- sh -c "$1"; }
branch() { git checkout -q -f main; git clean -fdq; git checkout -q -b "$1"; }
merge() { from=$(git branch --show-current); git checkout -q main; git merge -q --no-edit "$from"; }
newest() { ls .awr/receipts/*.json | tail -n "${1:-1}" | head -n 1; }
"#;

pub(crate) struct Team(pub(crate) Sandbox);

impl Team {
    pub(crate) fn new() -> Self {
        let team = Self(Sandbox::new());
        team.0.sh("git init -q -b main repo").exits(0);
        team.does(
            r#"seq 30 > app.txt; echo notes > notes.txt; mkdir db; echo schema > db/schema.sql
            as reviewer; as author
            sed -i 's/^\[require\]/&\nmax_cost = { USD = 5 }\nprotected = ["db"]/' .awr/policy.toml
            save Start"#,
        );
        team
    }

    #[track_caller]
    pub(crate) fn does(&self, script: &str) -> Ran {
        let author = "export HOME=$S/author XDG_CONFIG_HOME=$S/author/config";
        self.0.sh(&format!("{PRELUDE}\n{author}\n{script}")).exits(0)
    }

    /// Runs `script`, commits, and gates a fresh clone as CI would.
    #[track_caller]
    pub(crate) fn gate_after(&self, script: &str, options: &str) -> Ran {
        self.does(&format!("{script}\nsave"));
        self.0.sh(&format!(
            "rm -rf ci; git clone -q repo ci; cd ci; awr gate --base origin/main {options}"
        ))
    }

    #[track_caller]
    pub(crate) fn passes(&self, script: &str) -> Ran {
        self.gate_after(script, "").exits(0).says("PASSED")
    }

    #[track_caller]
    pub(crate) fn fails(&self, script: &str, cause: &str) -> Ran {
        self.gate_after(script, "").exits(3).says(cause)
    }
}
