//! A running server.

use std::io::{BufRead as _, BufReader, Read as _};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use serde_json::Value;

use super::{Client, Database};

/// It is killed, with SIGKILL, when dropped.
pub(crate) struct Server {
    child: Child,
    log: Option<JoinHandle<String>>,
    pub(crate) address: String,
}

impl Server {
    pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_awr-server");

    pub(crate) fn start(database: &Database) -> Self {
        Self::of(database.program(Self::BINARY).arg("serve"))
    }

    /// Runs a `serve` command on a free port.
    pub(crate) fn of(command: &mut Command) -> Self {
        let command = command.args(["--listen", "127.0.0.1:0"]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut lines, mut log) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        while !log.contains("listening") {
            assert!(lines.read_line(&mut log).unwrap() > 0, "the server stopped: {log}");
        }
        let line: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
        let address = line["url"].as_str().unwrap().replace("http://", "");
        let log = thread::spawn(move || lines.read_to_string(&mut log).map(|_| log).unwrap());
        Self { child, log: Some(log), address }
    }

    pub(crate) fn client(&self) -> Client {
        Client::new(&self.address)
    }

    /// Runs the `awr` command against this server. Gives its exit code, and all that it printed.
    pub(crate) fn awr(&self, database: &Database, key: &str, args: &str) -> (i32, String) {
        let program = Path::new(Self::BINARY).with_file_name("awr");
        let mut command = database.program(program.to_str().unwrap());
        command.args(args.split(' ')).args(["--server", &format!("http://{}", self.address)]);
        let output = command.env("AWR_TOKEN", key).output().expect("awr is built");
        let printed = [output.stdout, output.stderr].concat();
        (output.status.code().unwrap(), String::from_utf8(printed).unwrap())
    }

    pub(crate) fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Asks it to stop.
    #[cfg(unix)]
    pub(crate) fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for a clean exit, and returns the log.
    pub(crate) fn wait(mut self) -> String {
        assert!(self.child.wait().unwrap().success());
        self.log.take().unwrap().join().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
