//! A repository that is set up for recording, and a stand-in for Claude Code that works in it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{AWR, Ran, Sandbox};

pub(crate) struct Project(Sandbox);

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Project {
    /// A repository with one commit, in which nobody has run `awr init`.
    pub(crate) fn bare() -> Self {
        let project = Self(Sandbox::new());
        project.git(&["init", "-q", "-b", "main"]);
        project.write("README", "start\n");
        project.commit();
        project
    }

    /// Set up on `main`, and now on a branch.
    pub(crate) fn new(agent: &str) -> Self {
        let project = Self::bare();
        project.awr(&["init", "--name", "dev", "--agent", agent]).exits(0);
        project.commit();
        project.git(&["checkout", "-q", "-b", "work"]);
        project
    }

    /// Puts a file on `main` and on the branch, which has no commits of its own yet.
    pub(crate) fn put_on_base(&self, name: &str, text: &str) {
        self.write(name, text);
        self.commit();
        self.git(&["branch", "-f", "main"]);
    }

    pub(crate) fn limit_cost(&self, dollars: u32) {
        let rule = format!("[require]\nmax_cost = {{ USD = {dollars} }}\n");
        let policy = self.read(".awr/policy.toml").replacen("[require]\n", &rule, 1);
        assert!(policy.contains(&rule), "{policy}");
        self.put_on_base(".awr/policy.toml", &policy);
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> String {
        self.run("git", args).exits(0).stdout
    }

    pub(crate) fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "-m", "Work"]);
    }

    pub(crate) fn gate(&self) -> Ran {
        self.awr(&["gate", "--base", "main"])
    }

    /// `program` with `awr` on its `PATH`, and nothing of any agent that runs these tests.
    pub(crate) fn program(&self, program: &str) -> Command {
        let mut folders = vec![Path::new(AWR).parent().unwrap().to_owned()];
        folders.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
        let mut command = self.command(program);
        command.env("PATH", std::env::join_paths(folders).unwrap());
        command.env_remove("CLAUDE_PROJECT_DIR").env_remove("COPILOT_HOME");
        command
    }

    pub(crate) fn status(&self) -> Ran {
        Ran::from(self.program(AWR).arg("status").output().unwrap()).exits(0)
    }

    /// Runs `awr hook` with `args`, and checks that the agent would notice nothing.
    #[track_caller]
    pub(crate) fn hook(&self, args: &[&str], payload: impl AsRef<[u8]>) {
        undisturbed(self.program(AWR).arg("hook").args(args), payload.as_ref());
    }

    /// The receipts in the working tree, oldest first.
    pub(crate) fn receipts(&self) -> Vec<Value> {
        receipts_in(&self.path(".awr/receipts"))
    }

    /// The receipts outside the working tree, oldest first.
    pub(crate) fn held(&self) -> Vec<Value> {
        receipts_in(&self.path(".git/awr/receipts"))
    }

    pub(crate) fn all_receipts(&self) -> Vec<Value> {
        let mut all = [self.receipts(), self.held()].concat();
        all.sort_by_key(|receipt| receipt["receipt_id"].to_string());
        all
    }

    pub(crate) fn session(&self, id: &str) -> Session<'_> {
        Session { project: self, id: id.into(), cwd: self.path(""), process: None, count: 0 }
    }
}

#[track_caller]
pub(crate) fn undisturbed(command: &mut Command, payload: &[u8]) {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(0);
    assert!(ran.stdout.is_empty() && ran.stderr.is_empty(), "{ran}");
}

pub(crate) fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

pub(crate) fn receipts_in(folder: &Path) -> Vec<Value> {
    let mut receipts: Vec<Value> = Vec::new();
    for path in files_below(folder) {
        receipts.push(serde_json::from_slice(&fs::read(path).unwrap()).unwrap());
    }
    receipts.sort_by_key(|receipt| receipt["receipt_id"].as_str().unwrap().to_owned());
    receipts
}

/// Each action as `TYPE STATUS`, and its exit code if it has one.
pub(crate) fn actions(receipt: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for action in receipt["actions"].as_array().unwrap() {
        let [kind, status] = ["type", "status"].map(|name| action[name].as_str().unwrap());
        let code = action["metadata"].get("exit_code").map(|code| format!(" {code}"));
        found.push(format!("{kind} {status}{}", code.unwrap_or_default()));
    }
    found
}

pub(crate) fn changed(receipt: &Value) -> Vec<&str> {
    let files = receipt["extensions"]["awr-changes/v1"]["files"].as_array();
    files.into_iter().flatten().map(|file| file["path"].as_str().unwrap()).collect()
}

/// The sum of one kind of token.
pub(crate) fn tokens(receipts: &[Value], name: &str) -> u64 {
    let usage = receipts.iter().filter_map(|it| it["cost"]["usage"].as_array()).flatten();
    usage.filter(|it| it["name"] == name).map(|it| it["quantity"].as_u64().unwrap()).sum()
}

/// The sum of the costs in dollars, to seven places; or `unknown` if none is stated.
pub(crate) fn dollars(receipts: &[Value]) -> String {
    let known = receipts.iter().filter(|receipt| receipt["cost"]["currency"] == "USD");
    let totals: Vec<f64> = known.map(|it| it["cost"]["total"].as_f64().unwrap()).collect();
    if totals.is_empty() { "unknown".into() } else { format!("{:.7}", totals.iter().sum::<f64>()) }
}

/// Lets the coarse clock that stamps files move on, so that what follows is plainly later.
pub(crate) fn later() {
    std::thread::sleep(Duration::from_millis(30));
}

/// Sends the payloads that Claude Code would, and writes its transcript.
pub(crate) struct Session<'a> {
    project: &'a Project,
    id: String,
    pub(crate) cwd: PathBuf,
    /// A shell that runs the hooks and can be killed. Without one, the test's process is the agent.
    process: Option<Child>,
    count: usize,
}

impl Session<'_> {
    pub(crate) fn in_own_process(mut self) -> Self {
        let mut shell = self.project.program("sh");
        self.process = Some(shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        self
    }

    pub(crate) fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    /// As Claude Code does, this names the folder after the path of the project's home.
    fn transcript(&self) -> PathBuf {
        let home = self.project.home();
        let folder = home.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        home.join(format!(".claude/projects/{folder}-app/{}.jsonl", self.id))
    }

    pub(crate) fn payload(&self, event: &str, mut members: Value) -> String {
        members["session_id"] = json!(self.id);
        members["transcript_path"] = json!(self.transcript());
        members["cwd"] = json!(self.cwd);
        members["hook_event_name"] = json!(event);
        members.to_string()
    }

    #[track_caller]
    pub(crate) fn send(&mut self, event: &str, members: Value) -> &mut Self {
        let payload = self.payload(event, members);
        let Some(process) = &mut self.process else {
            self.project.hook(&["claude"], payload);
            return self;
        };
        let script = format!("sh -c 'awr hook claude || true' <<'END'\n{payload}\nEND\necho\n");
        process.stdin.as_mut().unwrap().write_all(script.as_bytes()).unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "\n");
        self
    }

    pub(crate) fn log(&mut self, line: Value) -> &mut Self {
        let path = self.transcript();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        writeln!(fs::File::options().create(true).append(true).open(path).unwrap(), "{line}")
            .unwrap();
        self
    }

    pub(crate) fn start(&mut self) -> &mut Self {
        self.send("SessionStart", json!({"source": "startup"}))
    }

    pub(crate) fn resume(&mut self) -> &mut Self {
        self.send("SessionStart", json!({"source": "resume"}))
    }

    fn next_id(&mut self) -> String {
        self.count += 1;
        format!("id-{}", self.count)
    }

    /// Starts a turn, whose one reply has 1,000 tokens of input and 100 of output.
    pub(crate) fn ask(&mut self, prompt: &str) -> &mut Self {
        let id = self.next_id();
        self.send(
            "UserPromptSubmit",
            json!({"prompt": prompt, "prompt_id": id, "permission_mode": "default"}),
        );
        let usage = json!({"input_tokens": 1000, "output_tokens": 100});
        let message = json!({"id": id, "model": "test-model", "usage": usage, "content": prompt});
        self.log(json!({"type": "assistant", "version": "9.8.7", "message": message}))
    }

    /// Announces a call, and returns the members that its end repeats.
    pub(crate) fn begin(&mut self, tool: &str, input: Value) -> Value {
        let call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": self.next_id()});
        self.send("PreToolUse", call.clone());
        call
    }

    pub(crate) fn write(&mut self, name: &str, text: &str) -> &mut Self {
        let path = self.cwd.join(name);
        let call = self.begin("Write", json!({"file_path": path, "content": text}));
        fs::write(path, text).unwrap();
        self.send("PostToolUse", call)
    }

    /// Really runs `command`.
    pub(crate) fn bash(&mut self, command: &str) -> &mut Self {
        let mut call = self.begin("Bash", json!({"command": command}));
        later();
        let mut shell = self.project.program("sh");
        let ran = Ran::from(shell.current_dir(&self.cwd).args(["-c", command]).output().unwrap());
        if ran.code == 0 {
            call["tool_response"] = json!({"stdout": ran.stdout, "stderr": ran.stderr});
            return self.send("PostToolUse", call);
        }
        call["error"] = json!(format!("Exit code {}\n{}", ran.code, ran.stderr));
        self.send("PostToolUseFailure", call)
    }

    pub(crate) fn stop(&mut self) -> &mut Self {
        self.send("Stop", json!({}))
    }

    /// Ends the session with this running total in dollars.
    pub(crate) fn end(&mut self, total: f64) -> &mut Self {
        self.log(json!({"type": "cost-state", "totalCostUSD": total}));
        self.send("SessionEnd", json!({"reason": "other"}))
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.kill();
    }
}
