//! Every library call on receipts of 5 KB and of 50 KB, in this process, with the system's allocator.

use std::hint::black_box;
use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Context, Result};
use awr_model::sig::{Header, sign};
use awr_model::{Digest, Document, KeySet, Receipt, Verifier, digest, jcs};
use awr_policy::{Gate, Policy, Workspace};
use awr_report::Report;

use super::corpus::{self, Corpus};
use super::rig::shown;

const RECEIPTS: usize = 300;
const ROUNDS: usize = 7;

struct NoFiles;

impl Workspace for NoFiles {
    fn tree(&self) -> Option<Digest> {
        None
    }

    fn file(&self, _: &str) -> Result<Digest, String> {
        Err("is not at hand".into())
    }
}

pub(crate) fn run(seed: u64) -> Result<()> {
    let (usual, large) = (measure(seed, 5000)?, measure(seed, 50_000)?);
    let mut out = io::stdout();
    writeln!(out, "| Call | 5 KB | 50 KB |\n|---|--:|--:|")?;
    for ((call, usual), (_, large)) in usual.into_iter().zip(large) {
        writeln!(out, "| {call} | {} | {} |", shown(usual), shown(large))?;
    }
    Ok(())
}

fn measure(seed: u64, bytes: usize) -> Result<[(&'static str, f64); 10]> {
    let (mut corpus, key) = (Corpus::new(seed), corpus::key(0));
    let texts = (0..RECEIPTS)
        .map(|_| corpus::signed(&corpus.receipt(bytes), 0))
        .collect::<Result<Vec<_>>>()?;
    let verifier = Verifier::new().keys(KeySet::from_jwks(&corpus::jwks(1))?);
    let found: Vec<_> = texts.iter().map(|text| verifier.verify(text.as_bytes())).collect();
    let typed =
        found.iter().map(|it| it.receipt()).collect::<Option<Vec<Receipt>>>().context("invalid")?;
    let policy = Policy::parse(&corpus::policy())?;
    let gate = Gate::new(&policy, &NoFiles);
    let hash =
        |text: &String| Ok::<_, digest::Error>(digest::content_hash(Document::parse(text)?.root()));
    Ok([
        ("`awr_jcs::canonicalize`", time(&texts, jcs::canonicalize)),
        ("`awr_jcs::to_vec`, of a typed receipt", time(&typed, jcs::to_vec)),
        ("parse and `content_hash`", time(&texts, hash)),
        (
            "parse and `sign`",
            time(&texts, |text| sign(&Document::parse(text)?, &key, &Header::new("k"))),
        ),
        ("`Verifier::verify`, signed", time(&texts, |text| verifier.verify(text.as_bytes()))),
        ("`Verification::receipt`", time(&found, |found| found.receipt())),
        ("`Receipt::finish`, as the builder does", time(&typed, Receipt::finish)),
        ("`Gate::assess`", time(&found, |found| gate.assess(found))),
        ("`Report::html`", time(&found, |found| Report::of(found).html())),
        ("`Report::markdown`", time(&found, |found| Report::of(found).markdown())),
    ])
}

/// The seconds that one call takes, in the best round.
fn time<'a, Input, Output>(inputs: &'a [Input], call: impl Fn(&'a Input) -> Output) -> f64 {
    let round = |_| {
        let start = Instant::now();
        inputs.iter().for_each(|input| drop(black_box(call(input))));
        start.elapsed().as_secs_f64() / inputs.len() as f64
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}
