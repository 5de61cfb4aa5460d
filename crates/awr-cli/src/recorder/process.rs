//! The agent's process, by which a killed session is told from one that is only quiet.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use awr_model::Document;
use awr_record::{Redactor, settings};
use serde::{Deserialize, Serialize};

use super::Liveness;
use crate::files;

/// Shells and launchers between an agent and its hook.
const MAX_WRAPPERS: usize = 8;

/// One process, told apart from a later one with the same number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Process {
    /// A salted digest of what gives `id` its meaning: a container may share this repository.
    machine: String,
    id: u32,
    started: String,
}

/// What the system says of a running process.
struct Description {
    parent: u32,
    started: String,
    arguments: Vec<String>,
}

impl Process {
    /// The agent that started this hook: the nearest ancestor that does not exist just to run it.
    pub(super) fn agent(redactor: &Redactor) -> Option<Self> {
        let mut id = describe(std::process::id()).ok()??.parent;
        for _ in 0..MAX_WRAPPERS {
            let found = describe(id).ok()??;
            if !found.arguments.join(" ").contains(settings::COMMAND) {
                return Some(Self { machine: machine(redactor), id, started: found.started });
            }
            id = found.parent;
        }
        None
    }

    pub(super) fn liveness(&self, redactor: &Redactor) -> Liveness {
        if self.machine != machine(redactor) {
            return Liveness::Unknown;
        }
        match describe(self.id) {
            Ok(Some(found)) if found.started == self.started => Liveness::Alive,
            Ok(_) => Liveness::Dead,
            Err(CannotTell) => Liveness::Unknown,
        }
    }

    /// Whether it is alive, and started the current process or one above that.
    pub(super) fn is_an_ancestor(&self, redactor: &Redactor) -> bool {
        let mut id = std::process::id();
        while id != self.id {
            match describe(id) {
                Ok(Some(found)) if found.parent != id => id = found.parent,
                _ => return false,
            }
        }
        self.liveness(redactor) == Liveness::Alive
    }

    /// The version of the npm package `name`, if this process runs a script of it.
    pub(super) fn package_version(&self, name: &str) -> Option<String> {
        let arguments = describe(self.id).ok()??.arguments;
        let script = arguments.iter().skip(1).find(|argument| !argument.starts_with('-'))?;
        for folder in Path::new(script).canonicalize().ok()?.ancestors() {
            let Ok(text) = files::read_text(&folder.join("package.json")) else { continue };
            let Ok(package) = Document::parse(text) else { continue };
            if package.root().str("name") == Some(name) {
                return awr_model::receipt::parse_id(package.root().str("version")?).ok();
            }
        }
        None
    }
}

fn machine(redactor: &Redactor) -> String {
    let host = fs::read("/proc/sys/kernel/hostname").unwrap_or_default();
    let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    redactor.digest(&[b"machine", &host, namespace.as_os_str().as_encoded_bytes()]).to_string()
}

/// The system offers no way to look at processes.
#[derive(Debug)]
struct CannotTell;

/// The process `id`, or `None` if it has ended.
fn describe(id: u32) -> Result<Option<Description>, CannotTell> {
    if Path::new("/proc/self/stat").exists() {
        Ok(from_proc(id))
    } else if cfg!(unix) {
        from_ps(id)
    } else {
        Err(CannotTell)
    }
}

fn from_proc(id: u32) -> Option<Description> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // proc(5). The name in brackets may hold spaces and brackets; the state comes after it.
    let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let (state, parent, ticks) = (fields.first()?, fields.get(1)?, fields.get(19)?);
    if matches!(*state, "Z" | "X") {
        return None;
    }
    // The ticks count from the boot.
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    let line = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
    Some(Description {
        parent: parent.parse().ok()?,
        started: format!("{} {ticks}", boot.trim()),
        arguments: String::from_utf8_lossy(&line).split('\0').map(String::from).collect(),
    })
}

fn from_ps(id: u32) -> Result<Option<Description>, CannotTell> {
    let mut ps = Command::new("ps");
    ps.args(["-ww", "-o", "stat=,ppid=,lstart=,args=", "-p", &id.to_string()]);
    let output = ps.env("LC_ALL", "C").env("TZ", "UTC").stdin(Stdio::null()).output();
    let output = output.map_err(|_| CannotTell)?;
    let text = String::from_utf8_lossy(&output.stdout);
    // The start is five words, as in `Sat Jan 2 14:26:15 2027`.
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [] if output.stderr.is_empty() => Ok(None),
        [state, ..] if state.starts_with('Z') => Ok(None),
        [_, parent, ref rest @ ..] if rest.len() > 5 => Ok(Some(Description {
            parent: parent.parse().map_err(|_| CannotTell)?,
            started: rest[..5].join(" "),
            arguments: rest[5..].iter().copied().map(String::from).collect(),
        })),
        _ => Err(CannotTell),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs ps, which serves where there is no /proc"]
    fn ps_describes_a_process_until_it_ends() {
        let mut child = Command::new("sleep").arg("60").spawn().unwrap();
        let found = from_ps(child.id()).unwrap().unwrap();
        assert_eq!(found.parent, std::process::id());
        assert_eq!(found.arguments, ["sleep", "60"]);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(from_ps(child.id()).unwrap().is_none());
    }
}
