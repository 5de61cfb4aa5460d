//! Which logs are accepted, and which witnesses must have cosigned (C2SP tlog-policy).

use crate::{Checkpoint, Cosignature, Error, LogKey, SignedCheckpoint, WitnessKey, text};

/// The most logs, and the most witnesses and groups together. The format asks for 32 of each.
const MAX_ITEMS: usize = 256;

/// A `witness` line of a policy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Witness {
    /// Its name within the policy.
    pub name: String,
    /// The key of its cosignatures.
    pub key: WitnessKey,
    /// Where a log asks it to cosign.
    pub url: Option<String>,
}

/// What a name stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Rule {
    /// The witness at this index cosigned.
    Witness(usize),
    /// At least `threshold` of the earlier rules at these indexes are met.
    Group { threshold: usize, members: Vec<usize> },
}

/// The pinned keys of logs, and the quorum of witnesses that a checkpoint needs.
/// The default accepts no log.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Policy {
    logs: Vec<LogKey>,
    witnesses: Vec<Witness>,
    rules: Vec<(String, Rule)>,
    /// The rule that must be met, if any.
    quorum: Option<usize>,
}

/// A checkpoint that a pinned log signed, and that meets the quorum.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Accepted {
    /// What was signed.
    pub checkpoint: Checkpoint,
    /// The cosignatures of the policy's witnesses. Those of others are not checked, or listed.
    pub cosignatures: Vec<Cosignature>,
}

impl Policy {
    /// Accepts one log, and needs no witness.
    pub fn of_log(key: LogKey) -> Self {
        Self { logs: vec![key], ..Self::default() }
    }

    /// Reads a policy file. One without a `log` line accepts nothing until [`Policy::add_log`].
    ///
    /// # Errors
    /// [`Error::Policy`] names the line, and the rule of the format that it breaks.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut policy = Self::default();
        let (mut has_quorum, mut number) = (false, 0);
        for line in text.trim_start_matches('\u{feff}').lines() {
            number += 1;
            let read = policy.read_line(line, &mut has_quorum);
            read.map_err(|fault| Error::Policy { line: number, fault })?;
        }
        if !has_quorum {
            let fault = "the file ends without a `quorum` line; `quorum none` needs no witness";
            return Err(Error::Policy { line: number.max(1), fault: fault.into() });
        }
        Ok(policy)
    }

    fn read_line(&mut self, line: &str, has_quorum: &mut bool) -> Result<(), String> {
        if line.contains(|c: char| c.is_ascii_control() && c != '\t') {
            return Err("it has a control character".into());
        }
        let items: Vec<&str> = line.split_ascii_whitespace().collect();
        match items[..] {
            [] => Ok(()),
            [first, ..] if first.starts_with('#') => Ok(()),
            ["log", key] | ["log", key, _] => self.read_log(key),
            ["witness", name, key] => self.read_witness(name, key, None),
            ["witness", name, key, url] => self.read_witness(name, key, Some(url)),
            ["group", name, threshold, ref members @ ..] => {
                self.read_group(name, threshold, members)
            }
            ["quorum", _] if *has_quorum => Err("a second `quorum` line".into()),
            ["quorum", name] => {
                *has_quorum = true;
                self.quorum = if name == "none" { None } else { Some(self.find(name)?) };
                Ok(())
            }
            _ => Err("expected `log VKEY [URL]`, `witness NAME VKEY [URL]`, \
                      `group NAME THRESHOLD MEMBER...` or `quorum NAME`"
                .into()),
        }
    }

    fn read_log(&mut self, key: &str) -> Result<(), String> {
        let key: LogKey = key.parse().map_err(|error: Error| error.to_string())?;
        if self.logs.iter().any(|other| other.0.public == key.0.public) {
            return Err("an earlier log has the same public key".into());
        }
        if self.logs.len() == MAX_ITEMS {
            return Err(format!("more than {MAX_ITEMS} logs"));
        }
        self.logs.push(key);
        Ok(())
    }

    fn read_witness(&mut self, name: &str, key: &str, url: Option<&str>) -> Result<(), String> {
        let key: WitnessKey = key.parse().map_err(|error: Error| error.to_string())?;
        // A cosignature does not cover the witness's name, so one key could count twice.
        if self.witnesses.iter().any(|other| other.key.0.public == key.0.public) {
            return Err("an earlier witness has the same public key".into());
        }
        self.define(name, Rule::Witness(self.witnesses.len()))?;
        self.witnesses.push(Witness { name: name.into(), key, url: url.map(Into::into) });
        Ok(())
    }

    fn read_group(&mut self, name: &str, threshold: &str, names: &[&str]) -> Result<(), String> {
        let mut members = Vec::new();
        for name in names {
            let member = self.find(name)?;
            if members.contains(&member) || self.is_member(member) {
                return Err(format!("{name:?} is a member of a group already"));
            }
            members.push(member);
        }
        let threshold = match threshold {
            "any" => Some(1),
            "all" => Some(members.len()),
            number => text::decimal(number).and_then(|number| number.try_into().ok()),
        };
        match threshold {
            Some(threshold) if (1..=members.len()).contains(&threshold) => {
                self.define(name, Rule::Group { threshold, members })
            }
            _ => {
                Err("the threshold must be `any`, `all`, or from 1 to the number of members".into())
            }
        }
    }

    fn is_member(&self, index: usize) -> bool {
        for (_, rule) in &self.rules {
            if let Rule::Group { members, .. } = rule
                && members.contains(&index)
            {
                return true;
            }
        }
        false
    }

    fn define(&mut self, name: &str, rule: Rule) -> Result<(), String> {
        if name == "none" || self.find(name).is_ok() {
            return Err(format!("the name {name:?} is taken"));
        }
        if self.rules.len() == MAX_ITEMS {
            return Err(format!("more than {MAX_ITEMS} witnesses and groups"));
        }
        self.rules.push((name.into(), rule));
        Ok(())
    }

    fn find(&self, name: &str) -> Result<usize, String> {
        let index = self.rules.iter().position(|(defined, _)| defined == name);
        index.ok_or_else(|| format!("no earlier line defines a witness or group {name:?}"))
    }

    /// Accepts one more log.
    pub fn add_log(&mut self, key: LogKey) {
        if !self.logs.contains(&key) {
            self.logs.push(key);
        }
    }

    /// The keys of the accepted logs.
    pub fn logs(&self) -> &[LogKey] {
        &self.logs
    }

    /// The witnesses, whether or not the quorum counts them.
    pub fn witnesses(&self) -> &[Witness] {
        &self.witnesses
    }

    /// Whether a checkpoint needs any cosignature.
    pub fn needs_witnesses(&self) -> bool {
        self.quorum.is_some()
    }

    /// Succeeds only if one of the logs signed `signed`, and the quorum of witnesses cosigned it.
    ///
    /// # Errors
    /// As [`Policy::signed_by_log`] and [`Policy::quorum`].
    pub fn accept(&self, signed: &SignedCheckpoint) -> Result<Accepted, Error> {
        let checkpoint = self.signed_by_log(signed)?.clone();
        Ok(Accepted { checkpoint, cosignatures: self.quorum(signed)? })
    }

    /// The checkpoint, if one of the logs signed it. Witnesses are left out of account.
    ///
    /// # Errors
    /// [`Error::OtherLog`], [`Error::NotSigned`], or [`Error::BadSignature`] if any line that
    /// claims a pinned key is false.
    pub fn signed_by_log<'a>(&self, signed: &'a SignedCheckpoint) -> Result<&'a Checkpoint, Error> {
        let origin = &signed.unverified().origin;
        let mut outcome = Err(Error::OtherLog(origin.clone()));
        for key in self.logs.iter().filter(|key| key.origin() == origin) {
            match signed.verify(key) {
                Err(Error::NotSigned(_)) if outcome.is_ok() => {}
                Err(error @ Error::BadSignature(_)) => return Err(error),
                result => outcome = result,
            }
        }
        outcome
    }

    /// The cosignatures of the witnesses, if they meet the quorum. The log's own signature is left
    /// out of account.
    ///
    /// # Errors
    /// [`Error::NoQuorum`], or [`Error::BadSignature`] if any line that claims a witness is false.
    pub fn quorum(&self, signed: &SignedCheckpoint) -> Result<Vec<Cosignature>, Error> {
        let mut cosignatures = Vec::new();
        let mut met: Vec<bool> = Vec::with_capacity(self.rules.len());
        for (_, rule) in &self.rules {
            match rule {
                Rule::Witness(index) => {
                    let cosignature = signed.cosignature(&self.witnesses[*index].key)?;
                    met.push(cosignature.is_some());
                    cosignatures.extend(cosignature);
                }
                Rule::Group { threshold, members } => {
                    let count = members.iter().filter(|&&member| met[member]).count();
                    met.push(count >= *threshold);
                }
            }
        }
        if self.quorum.is_none_or(|rule| met[rule]) {
            Ok(cosignatures)
        } else {
            Err(Error::NoQuorum)
        }
    }
}
