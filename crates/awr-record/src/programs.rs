//! The names of the programs in a shell command, and never anything else of it.
//!
//! This is no shell parser. It reads plain words, quotes and the operators between commands, and
//! stops at the first thing after which an argument could pass for a program.

const MAX_PROGRAMS: usize = 8;
const MAX_NAME: usize = 64;
/// A payload may hold a script of many megabytes. Its programs are looked for in this many words.
const MAX_WORDS: usize = 10_000;

/// After these, words at the start of a command may be data.
const KEYWORDS: [&str; 9] =
    ["[[", "case", "coproc", "for", "function", "if", "select", "until", "while"];

/// The programs that `command` starts, without their folders, each once and in order.
pub(crate) fn programs(command: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for words in simple_commands(command.trim_start()) {
        let Some(word) = words.into_iter().find(|word| !is_assignment(word)) else { continue };
        if KEYWORDS.contains(&word) || names.len() == MAX_PROGRAMS {
            break;
        }
        if let Some(name) = program_name(word)
            && !names.iter().any(|known| known == name)
        {
            names.push(name.into());
        }
    }
    if names.len() > 1 {
        names.retain(|name| name != "cd");
    }
    names
}

/// The words of each command, quotes included, up to the first construct that is not understood.
fn simple_commands(line: &str) -> Vec<Vec<&str>> {
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut word_start = 0;
    let mut quote = None;
    let mut previous = ' ';
    let mut breaks = 0;
    // The added line end closes the last word.
    for (at, c) in line.char_indices().chain([(line.len(), '\n')]) {
        let expands = c == '`' || c == '\\' || (previous == '$' && "({['".contains(c));
        let redirects = previous == '>' || previous == '<' || line[at..].starts_with("&>");
        previous = c;
        match quote {
            Some(open) if c == open => quote = None,
            Some('"') if expands => break,
            Some(_) => {}
            None if expands || "(){}#".contains(c) || line[at..].starts_with("<<") => break,
            None if c == '"' || c == '\'' => quote = Some(c),
            None => {
                let ends_command = c == ';' || c == '\n' || ("|&".contains(c) && !redirects);
                if ends_command || c == ' ' || c == '\t' {
                    if word_start < at {
                        words.push(&line[word_start..at]);
                    }
                    word_start = at + 1;
                    breaks += 1;
                }
                if ends_command {
                    commands.push(std::mem::take(&mut words));
                }
                if c == '\n' || breaks == MAX_WORDS {
                    break;
                }
            }
        }
    }
    commands.push(words);
    commands
}

fn is_assignment(word: &str) -> bool {
    let Some((name, _)) = word.split_once('=') else { return false };
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn program_name(word: &str) -> Option<&str> {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "_.+-/~".contains(c));
    let name = word.rsplit('/').next()?;
    let fits = !name.is_empty() && name.len() <= MAX_NAME && !name.starts_with(['-', '~']);
    (is_plain && fits).then_some(name)
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(command: &str, expected: &[&str]) {
        assert_eq!(super::programs(command), expected, "{command}");
    }

    #[test]
    fn names_the_programs_of_a_plain_line() {
        check("cargo test --all", &["cargo"]);
        check("cd app && /home/me/bin/npm ci 2>&1 | tail -5; npm test", &["npm", "tail"]);
        check("cd app", &["cd"]);
        check("RUST_LOG=debug A='b c' ./run.sh", &["run.sh"]);
        check("git commit -m \"$(cat note)\"", &["git"]);
        check("", &[]);
        check(&("a;".repeat(super::MAX_WORDS) + "b"), &["a"]);
    }

    #[test]
    fn an_argument_never_passes_for_a_program() {
        check("echo 'a; secret' \"b | secret\"", &["echo"]);
        check("echo a\\; secret", &["echo"]);
        check("echo \"a\\\"; secret; \"", &["echo"]);
        check("echo $'a\\'; secret'", &["echo"]);
        check("echo a >| secret &> secret >& secret", &["echo"]);
        check("echo a # ; secret", &["echo"]);
        check("cat <<END\nsecret\nEND", &["cat"]);
        check("TOKEN=secret", &[]);
        check("TOKEN=$(cat secret file) curl", &[]);
        check("TOKEN=`cat secret file` curl", &[]);
        check("TOKEN=${A:- secret x} curl", &[]);
        check("TOKEN=a\\ secret curl", &[]);
        check("TOKENS=(a secret x)", &[]);
        check("TOKEN+=/secret curl", &[]);
        check("[[ a || secret ]]", &[]);
        check("case a in b | secret | c) ;; esac", &[]);
        check("> secret", &[]);
        check("\"secret\" | Out-File a", &["Out-File"]);
        check("echo 'unclosed; secret", &["echo"]);
    }
}
