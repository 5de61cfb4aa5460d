//! Vectors on the verdict, on revisions and on the gate. They share signers and named receipts.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::{Context, Result};
use awr_model::changes::{self, Change};
use awr_model::digest::Encoding;
use awr_model::revision::{Latest, Revision};
use awr_model::{Digest, Document, KeySet, Verifier};
use awr_policy::change::{self, Branch};
use awr_policy::{Gate, Policy, Ruling, Workspace};
use serde_json::{Value, json};

use super::suite::{Record, Vector, same};

/// What the vectors of one file have in common.
struct Setting {
    signers: String,
    jwks: Option<Value>,
    tree: Option<Digest>,
    receipts: BTreeMap<String, String>,
}

/// One run of a gate. With `changes` it is the gate on a change.
struct GateCase {
    require: String,
    receipts: Vec<String>,
    changes: Option<Value>,
    earlier: Vec<String>,
    dropped: Vec<String>,
}

pub(super) fn read(file: &mut Record, out: &mut Vec<Vector>) -> Result<()> {
    file.each("policy_vectors", |group| {
        let setting = Rc::new(Setting::read(group)?);
        group.each("verdicts", |vector| {
            let (name, receipt): (String, String) = (vector.take("name")?, vector.take("receipt")?);
            let (given, expected): (Vec<_>, Value) =
                (vector.take("given")?, vector.take("expected")?);
            let setting = setting.clone();
            out.push(Vector::function("verdict", name, move || {
                same("the result", &setting.verdict(&receipt, &given)?, &expected)
            }));
            Ok(())
        })?;
        group.each("revisions", |vector| {
            let (name, given): (String, Vec<_>) = (vector.take("name")?, vector.take("given")?);
            let receipts: Vec<String> = vector.take("receipts")?;
            let (expected, setting): (Vec<String>, _) = (vector.take("counted")?, setting.clone());
            out.push(Vector::function("verdict", name, move || {
                same("what counts", &setting.counted(&receipts, &given)?, &expected)
            }));
            Ok(())
        })?;
        group.each("gates", |vector| {
            let (name, expected): (String, Value) =
                (vector.take("name")?, vector.take("expected")?);
            let (case, setting) = (GateCase::read(vector)?, setting.clone());
            out.push(Vector::function("gate", name, move || {
                same("the result", &case.run(&setting)?, &expected)
            }));
            Ok(())
        })
    })
}

impl Setting {
    fn read(group: &mut Record) -> Result<Self> {
        let base = group.file("base")?.context("\"base\" is missing")?;
        let mut receipts = BTreeMap::new();
        for (name, patch) in group.take::<BTreeMap<String, json_patch::Patch>>("receipts")? {
            let mut receipt = base.clone();
            json_patch::patch(&mut receipt, &patch)?;
            receipts.insert(name, receipt.to_string());
        }
        let tree = group.optional::<String>("tree")?;
        let tree = tree.map(|hex| Digest::decode(&hex, Encoding::Hex)).transpose()?;
        Ok(Self { signers: group.take("signers")?, jwks: group.optional("jwks")?, tree, receipts })
    }

    fn receipt(&self, name: &str) -> Result<&[u8]> {
        Ok(self.receipts.get(name).with_context(|| format!("no receipt {name:?}"))?.as_bytes())
    }

    fn verifier(&self, given: &[String]) -> Result<Verifier> {
        let mut keys = KeySet::new();
        if given.contains(&"jwks".into()) {
            keys = KeySet::from_jwks(&self.jwks.as_ref().context("no \"jwks\"")?.to_string())?;
        }
        if given.contains(&"signers".into()) {
            return Ok(Policy::parse(&self.signers)?.verifier_with(keys));
        }
        Ok(Verifier::new().keys(keys))
    }

    fn verdict(&self, name: &str, given: &[String]) -> Result<Value> {
        let found = self.verifier(given)?.verify(self.receipt(name)?);
        let distrusted = found.validated().map(|it| it.distrusted()).unwrap_or_default();
        Ok(json!({
            "verdict": found.standing(),
            "exit_code": found.exit_code(false) as u8,
            "strict_exit_code": found.exit_code(true) as u8,
            "distrusted": distrusted.iter().map(|(_, why)| why.as_str()).collect::<Vec<_>>(),
        }))
    }

    fn revision(&self, name: &str, verifier: &Verifier) -> Result<Revision> {
        let found = verifier.verify(self.receipt(name)?);
        Ok(Revision::of(found.validated().with_context(|| format!("{name:?} is invalid"))?))
    }

    fn counted(&self, names: &[String], given: &[String]) -> Result<Vec<String>> {
        let (verifier, mut latest) = (self.verifier(given)?, Latest::new());
        for name in names {
            latest.add(self.revision(name, &verifier)?, name.clone());
        }
        Ok(latest.into_counted())
    }
}

impl Workspace for Setting {
    fn tree(&self) -> Option<Digest> {
        self.tree
    }

    fn file(&self, _: &str) -> Result<Digest, String> {
        Err("is not among the vectors".into())
    }
}

impl GateCase {
    fn read(vector: &mut Record) -> Result<Self> {
        Ok(Self {
            require: vector.take("require")?,
            receipts: vector.take("receipts")?,
            changes: vector.optional("changes")?,
            earlier: vector.optional("earlier")?.unwrap_or_default(),
            dropped: vector.optional("dropped")?.unwrap_or_default(),
        })
    }

    fn run(&self, setting: &Setting) -> Result<Value> {
        let policy = Policy::parse(&format!("{}[require]\n{}", setting.signers, self.require))?;
        let (ruling, failed) = match &self.changes {
            Some(files) => self.on_change(setting, &policy, read_changes(files)?)?,
            None => self.on_receipts(setting, &policy)?,
        };
        Ok(json!({ "exit_code": ruling.exit_code() as u8, "failed_rules": failed }))
    }

    fn on_receipts(&self, setting: &Setting, policy: &Policy) -> Result<(Ruling, BTreeSet<&str>)> {
        let (gate, mut assessments) = (Gate::new(policy, setting), Vec::new());
        for name in &self.receipts {
            assessments.push(gate.assess(&policy.verifier().verify(setting.receipt(name)?)));
        }
        let decision = gate.decide(assessments);
        let findings = decision.receipts().flat_map(|judged| judged.findings());
        Ok((decision.ruling(), findings.filter(|it| !it.met).map(|it| it.rule).collect()))
    }

    fn on_change(
        &self,
        setting: &Setting,
        policy: &Policy,
        changes: Vec<Change>,
    ) -> Result<(Ruling, BTreeSet<&str>)> {
        let (verifier, mut branch) = (policy.verifier(), Branch { changes, ..Branch::default() });
        for name in &self.earlier {
            branch.earlier.insert(setting.revision(name, &verifier)?.work);
        }
        let gate = change::Gate::new(policy, &branch, setting);
        let (mut receipts, mut dropped) = (Vec::new(), Vec::new());
        for (names, assessed) in [(&self.receipts, &mut receipts), (&self.dropped, &mut dropped)] {
            for name in names {
                assessed.push(gate.assess(name.clone(), &verifier.verify(setting.receipt(name)?)));
            }
        }
        let decision = gate.decide(&receipts, &dropped);
        Ok((decision.ruling, decision.failures.iter().map(|failure| failure.rule).collect()))
    }
}

/// A list of changes in the form that a receipt gives it.
fn read_changes(files: &Value) -> Result<Vec<Change>> {
    let holder = json!({ "extensions": { changes::EXTENSION: { "files": files } } });
    Ok(changes::recorded(Document::parse(holder.to_string())?.root())?)
}
