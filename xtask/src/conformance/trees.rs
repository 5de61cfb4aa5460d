//! Vectors on the tree digest.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use awr_model::Digest;
use awr_model::digest::tree::{self, Entry, Mode};
use awr_tree::{Git, Reading};

use super::suite::{Record, Vector, same};

/// Without these, Git reads none of the user's settings.
const USER_VARIABLES: [&str; 3] = ["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"];

struct File {
    path: Vec<u8>,
    mode: Mode,
    content: String,
}

pub(super) fn read(file: &mut Record, out: &mut Vec<Vector>) -> Result<()> {
    file.each("tree_vectors", |vector| {
        let (name, expected): (String, String) =
            (vector.take("name")?, vector.take("expected_digest")?);
        let files = read_files(vector, "entries")?;
        out.push(Vector::function("tree", name, move || {
            let entries = files.iter().map(|File { path, mode, content }| Entry {
                path,
                mode: *mode,
                digest: Digest::of(content),
            });
            same("the digest", &tree::digest(entries).to_string(), &expected)
        }));
        Ok(())
    })?;
    file.each("working_tree_vectors", |vector| {
        let (name, expected): (String, String) =
            (vector.take("name")?, vector.take("expected_digest")?);
        let (files, staged) = (read_files(vector, "files")?, read_files(vector, "staged")?);
        out.push(Vector::function("tree", name, move || {
            same("the digest", &digest_on_disk(&files, &staged)?.to_string(), &expected)
        }));
        Ok(())
    })
}

fn read_files(vector: &mut Record, name: &str) -> Result<Vec<File>> {
    let mut files = Vec::new();
    vector.each(name, |file| {
        let path = match file.optional::<String>("path_hex")? {
            Some(hex) => base16ct::lower::decode_vec(hex).ok().context("path_hex is not hex")?,
            None => file.take::<String>("path")?.into_bytes(),
        };
        let mode = Mode::from_octal(&file.take::<String>("mode")?).context("an unknown mode")?;
        files.push(File { path, mode, content: file.take("content")? });
        Ok(())
    })?;
    Ok(files)
}

fn digest_on_disk(files: &[File], staged: &[File]) -> Result<Digest> {
    let folder = tempfile::tempdir()?;
    let top = folder.path();
    git(top, &["init", "-q"], "")?;
    git(top, &["config", "core.autocrlf", "false"], "")?;
    for file in staged {
        let id = git(top, &["hash-object", "-w", "--stdin"], &file.content)?;
        let entry = format!("{},{},{}", file.mode.octal(), id.trim(), str::from_utf8(&file.path)?);
        git(top, &["update-index", "--add", "--cacheinfo", &entry], "")?;
    }
    for file in files {
        let name = Path::new(str::from_utf8(&file.path)?);
        let is_inside = name.components().all(|it| matches!(it, std::path::Component::Normal(_)));
        ensure!(is_inside, "{name:?} leaves the tree");
        let path = top.join(name);
        fs::create_dir_all(path.parent().unwrap_or(top))?;
        write(&path, file)?;
    }
    let repository = Git::default().hiding(&USER_VARIABLES.map(OsString::from)).covering(top)?;
    Ok(repository.context("no repository")?.digest(Reading::Everything)?)
}

fn write(path: &Path, file: &File) -> Result<()> {
    match file.mode {
        Mode::File => fs::write(path, &file.content)?,
        #[cfg(unix)]
        Mode::Executable => {
            fs::write(path, &file.content)?;
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
        #[cfg(unix)]
        Mode::Link => std::os::unix::fs::symlink(&file.content, path)?,
        _ => anyhow::bail!("mode {} cannot be written here", file.mode.octal()),
    }
    Ok(())
}

fn git(top: &Path, words: &[&str], input: &str) -> Result<String> {
    let mut git = Command::new("git");
    git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    git.args(words).current_dir(top).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = git.spawn().context("cannot run git")?;
    child.stdin.take().context("git has no input")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "git {} failed", words.join(" "));
    Ok(String::from_utf8(output.stdout)?)
}
