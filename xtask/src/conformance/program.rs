//! Receipt-level vectors on a program with `awr-verify`'s interface.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};
use awr_model::schema::INTEGRITY_REPORT_SCHEMA;
use jsonschema::Validator;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::case::{Case, Keys};
use super::suite::same;
use super::{Outcome, facts};
use crate::root;

const USAGE_ERROR: i32 = 64;
/// Several times what the longest right answer takes.
const MAX_OUTPUT_BYTES: u64 = 8 << 20;
/// After so many runs in a row have to be stopped, waiting for the rest would teach nothing.
const MAX_HANGS: u32 = 3;

pub(super) struct Program {
    executable: OsString,
    arguments: Vec<String>,
    timeout: Duration,
    hangs: u32,
    scratch: TempDir,
    report_schema: Validator,
}

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Program {
    pub(super) fn named(command: &str, timeout: Duration) -> Result<Self> {
        let mut words = shlex::split(command).context("--against has an open quote")?.into_iter();
        let executable = words.next().context("--against names no program")?;
        Ok(Self { arguments: words.collect(), ..Self::at(executable.as_ref(), timeout)? })
    }

    pub(super) fn at(executable: &Path, timeout: Duration) -> Result<Self> {
        Ok(Self {
            executable: executable.into(),
            arguments: Vec::new(),
            timeout,
            hangs: 0,
            scratch: TempDir::new()?,
            report_schema: jsonschema::validator_for(&serde_json::from_str(
                INTEGRITY_REPORT_SCHEMA,
            )?)?,
        })
    }

    /// This workspace's `awr-verify`.
    pub(super) fn build(timeout: Duration) -> Result<Self> {
        let built = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["build", "--quiet", "--package", "awr-cli", "--bin", "awr-verify"])
            .arg("--message-format=json-render-diagnostics")
            .current_dir(root())
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run cargo")?;
        let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
        let executable =
            messages.flatten().find_map(|one| one["executable"].as_str().map(PathBuf::from));
        Self::at(&executable.context("cannot build awr-verify")?, timeout)
    }

    pub(super) fn check(&mut self, case: &Case) -> Outcome {
        if self.hangs >= MAX_HANGS {
            return Err("the program kept having to be stopped");
        }
        Ok(self.judge(case))
    }

    fn judge(&mut self, case: &Case) -> Result<()> {
        let receipt = self.write("receipt.json", &case.file)?;
        let mut arguments = vec![receipt.clone()];
        arguments.extend(match &case.keys {
            Keys::None => vec![],
            Keys::One(key) => vec!["--key".into(), key.clone()],
            Keys::File(text) => vec!["--key".into(), self.write("key", text)?],
            Keys::Set(set) => vec!["--keys".into(), self.write("keys.json", set.to_string())?],
        });
        arguments.extend_from_slice(&case.arguments);
        let run = self.run(&[&arguments[..], &["--json".into()]].concat())?;
        if run.code == USAGE_ERROR {
            ensure!(!run.stderr.is_empty(), "it exited with 64, and gave no reason on stderr");
            return facts::compare(&json!({ "exit_code": run.code }), &case.expected)
                .with_context(|| format!("it refused its arguments ({})", run.stderr.trim()));
        }

        let result: Value = serde_json::from_str(&run.stdout).with_context(|| {
            format!("it exited with {} and no JSON value (stderr: {})", run.code, run.stderr.trim())
        })?;
        facts::compare(&result, &case.expected)?;
        let due = facts::exit_code(&result, case.arguments.iter().any(|one| one == "--strict"));
        same("the exit status", run.code, due)?;
        same("exit_code", result["exit_code"].as_i64(), Some(due.into()))?;
        same("file", result["file"].as_str(), Some(&*receipt))?;
        if let Some(report) = result.get("integrity") {
            let fit = self.report_schema.validate(report);
            fit.map_err(|error| anyhow!("the integrity report breaks its schema: {error}"))?;
        }
        if let Some(text) = &case.output_lacks {
            let Run { code, stdout, stderr } = self.run(&arguments)?;
            same("the exit status without --json", code, due)?;
            ensure!(!(stdout + &stderr).contains(text), "its output has {text:?}");
        }
        Ok(())
    }

    /// Writes a scratch file, and gives its path.
    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<String> {
        let path = self.scratch.path().join(name);
        fs::write(&path, content)?;
        Ok(path.to_str().context("the temporary folder's name is not UTF-8")?.into())
    }

    fn run(&mut self, arguments: &[String]) -> Result<Run> {
        // Files, unlike pipes, cannot keep us waiting for a process that the program left behind.
        let outputs = [tempfile::NamedTempFile::new()?, tempfile::NamedTempFile::new()?];
        let mut child = Command::new(&self.executable)
            .args(self.arguments.iter().chain(arguments))
            .stdin(Stdio::null())
            .stdout(outputs[0].reopen()?)
            .stderr(outputs[1].reopen()?)
            .spawn()
            .with_context(|| format!("cannot start {}", self.executable.display()))?;
        let files = outputs.each_ref().map(|output| output.as_file());
        let status = self.wait(&mut child, files).inspect_err(|_| {
            self.hangs += 1;
            let _ = child.kill().and_then(|()| child.wait());
        })?;
        self.hangs = 0;
        let code = status.code().with_context(|| format!("it crashed ({status})"))?;
        Ok(Run { code, stdout: text(files[0])?, stderr: text(files[1])? })
    }

    fn wait(&self, child: &mut Child, outputs: [&File; 2]) -> Result<ExitStatus> {
        let start = Instant::now();
        loop {
            let status = child.try_wait()?;
            for output in outputs {
                let length = output.metadata()?.len();
                ensure!(length <= MAX_OUTPUT_BYTES, "it printed over {MAX_OUTPUT_BYTES} bytes");
            }
            match status {
                Some(status) => return Ok(status),
                None if start.elapsed() > self.timeout => bail!("no answer in {:?}", self.timeout),
                None => thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}

fn text(output: &File) -> Result<String> {
    std::io::read_to_string(output.take(MAX_OUTPUT_BYTES)).context("its output is not UTF-8")
}
