//! Signing with a key that stays in `ssh-agent`.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixListener;
use std::process::{Child, Stdio};

use awr_model::SigningKey;
use awr_model::sig::Signer;
use support::{AWR, Ran, Sandbox, fixture};

/// Runs `program` with the sandbox's own agent socket.
fn with_agent(sandbox: &Sandbox, program: &str, args: &[&str]) -> Ran {
    let mut command = sandbox.command(program);
    command.args(args).env("SSH_AUTH_SOCK", sandbox.path("agent")).output().unwrap().into()
}

fn sign(sandbox: &Sandbox, key: &str) -> Ran {
    with_agent(
        sandbox,
        AWR,
        &["sign", "r.json", "--signed-at", "2027-01-01T00:00:00Z", "--key", key],
    )
}

struct Agent(Child);

impl Drop for Agent {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_public_or_locked_key_signs_through_the_agent() {
    let sandbox = Sandbox::new();
    sandbox.write("r.json", fixture("minimal.json"));
    let script = "for name in first id absent; do ssh-keygen -t ed25519 -N '' -f $name; done
        cp id locked; ssh-keygen -p -N passphrase -a 1 -f locked";
    sandbox.run("sh", &["-ec", script]).exits(0);
    sign(&sandbox, "id.pub").exits(64).says("does not answer");

    let mut command = sandbox.command("ssh-agent");
    command.args(["-D", "-a"]).arg(sandbox.path("agent")).stdout(Stdio::piped());
    let mut agent = Agent(command.spawn().unwrap());
    // It prints its socket's name once it listens.
    BufReader::new(agent.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    with_agent(&sandbox, "ssh-add", &["first", "id"]).exits(0);

    // Ed25519 is deterministic, so the agent's signature is that of the key file.
    let expected = sign(&sandbox, "id").exits(0).stdout;
    std::fs::remove_file(sandbox.path("id")).unwrap();
    assert_eq!(sign(&sandbox, "id.pub").exits(0).stdout, expected);
    let literal = format!("key::{}", sandbox.read("id.pub").trim());
    assert_eq!(sign(&sandbox, &literal).exits(0).stdout, expected);
    assert_eq!(sign(&sandbox, "locked").exits(0).stdout, expected);
    assert_eq!(sandbox.awr(&["key", "locked"]).stdout, sandbox.awr(&["key", "id.pub"]).stdout);
    sign(&sandbox, "absent.pub").exits(64).says("does not hold it").says("ssh-add");
}

fn string(bytes: &[u8]) -> Vec<u8> {
    [&u32::try_from(bytes.len()).unwrap().to_be_bytes(), bytes].concat()
}

#[test]
fn nothing_is_written_unless_the_agent_gives_a_true_signature() {
    let key = SigningKey::from_seed(&[3; 32]);
    let algorithm = string(b"ssh-ed25519");
    let blob = [&*algorithm, &string(key.public_key().as_bytes())].concat();
    let identities = [&[12, 0, 0, 0, 1], &*string(&blob), &string(b"comment")].concat();
    let of_other_bytes = [&*algorithm, &string(&key.sign(b"other bytes").unwrap())].concat();
    for (answer, message) in [
        (vec![5], "ssh-agent refused"),
        ([&[14], &*string(&of_other_bytes)].concat(), "wrong answer"),
        (vec![14, 0xFF, 0xFF, 0xFF, 0xFF], "wrong answer"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write("r.json", fixture("minimal.json"))
            .write("id.pub", key.public_key().to_openssh());
        let listener = UnixListener::bind(sandbox.path("agent")).unwrap();
        let answers = [identities.clone(), answer];
        std::thread::spawn(move || {
            for answer in answers {
                let (mut client, mut length) = (listener.accept().unwrap().0, [0; 4]);
                client.read_exact(&mut length).unwrap();
                client.read_exact(&mut vec![0; u32::from_be_bytes(length) as usize]).unwrap();
                client.write_all(&string(&answer)).unwrap();
            }
        });
        assert_eq!(sign(&sandbox, "id.pub").exits(64).says(message).stdout, "");
    }
}

#[test]
fn without_an_agent_the_error_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("id.pub", SigningKey::from_seed(&[3; 32]).public_key().to_openssh());
    sandbox.awr(&["sign", "r.json", "--key", "id.pub"]).exits(64).says("SSH_AUTH_SOCK is not set");
}
