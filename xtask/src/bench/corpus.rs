//! Varied receipts for the benchmarks, the same for the same seed.

use std::fmt::Write as _;

use anyhow::Result;
use awr_model::digest::{Encoding, Signatures, attach};
use awr_model::sig::{Attests, Header, sign};
use awr_model::{Digest, Document, SigningKey};

/// The actors are `agent:agent-0` and so on.
const AGENTS: usize = 12;

const WORDS: [&str; 24] = [
    "retry",
    "the",
    "flaky",
    "migration",
    "after",
    "reviewing",
    "its",
    "logs",
    "and",
    "pin",
    "dependency",
    "versions",
    "in",
    "staging",
    "before",
    "rollout",
    "of",
    "search",
    "index",
    "timeout",
    "handler",
    "with",
    "coverage",
    "report",
];
/// Now and then, ordinary text has one of these.
const RARE_WORDS: [&str; 5] = ["naïve", "→", r#"\"quoted\""#, r"line\nbreak", "完了"];
const NON_ASCII: [&str; 8] =
    ["検索索引", "再試行", "проверка", "журнал", "Änderung", "δοκιμή", "🚀✅", "اختبار"];
const ESCAPES: [&str; 6] = [
    r"\u691c\u7d22",
    r"\u0436\u0443\u0440",
    r"\ud83d\ude80",
    r#"\"a\"\n"#,
    r"\t\\b\/",
    r"\u00e9t\u00e9",
];

/// What a receipt's prose is made of.
#[derive(Clone, Copy)]
pub(crate) enum Prose {
    Ordinary,
    NonAscii,
    Escapes,
}

pub(crate) struct Corpus {
    state: u64,
    pub(crate) prose: Prose,
    /// The work is spread over this many months from January 2027.
    pub(crate) months: usize,
}

impl Corpus {
    pub(crate) fn new(seed: u64) -> Self {
        Self { state: seed, prose: Prose::Ordinary, months: 12 }
    }

    /// SplitMix64.
    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        usize::try_from(self.next() % bound as u64).unwrap_or_default()
    }

    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.below(options.len())]
    }

    fn text(&mut self, words: usize) -> String {
        let prose = self.prose;
        let word = |_| match prose {
            Prose::Ordinary if self.below(40) == 0 => self.pick(&RARE_WORDS),
            Prose::Ordinary => self.pick(&WORDS),
            Prose::NonAscii => self.pick(&NON_ASCII),
            Prose::Escapes => self.pick(&ESCAPES),
        };
        (0..words).map(word).collect::<Vec<_>>().join(" ")
    }

    fn sentence(&mut self) -> String {
        let words = 4 + self.below(14);
        self.text(words)
    }

    fn time(&mut self, day: &str, minute: usize) -> String {
        let fraction =
            if self.below(2) == 0 { format!(".{:03}", self.below(1000)) } else { String::new() };
        format!("{day}T10:{minute:02}:{:02}{fraction}Z", self.below(60))
    }

    fn reference(&mut self) -> String {
        let (system, kind) =
            (self.pick(&["git", "github", "mcp", "opentelemetry"]), self.pick(&WORDS));
        let id = self.next() >> self.below(40);
        let uri = format!(r#","uri":"https://example.com/{system}/{kind}/{id:x}""#);
        let uri = if self.below(2) == 0 { uri.as_str() } else { "" };
        format!(r#"{{"system":"{system}","type":"{kind}","id":"{id:x}"{uri}}}"#)
    }

    /// One action, with the evidence, and at times the artifact and check, that go with it.
    fn step(&mut self, index: usize, day: &str, lists: &mut [Vec<String>; 4]) {
        let [actions, artifacts, evidence, checks] = lists;
        let (start, end) = (self.time(day, 1 + index % 25), self.time(day, 30 + index % 25));
        let kind = self.pick(&["file.edit", "shell.exec", "http.request", "git.commit"]);
        let (summary, target) = (self.sentence(), self.reference());
        let metadata =
            format!(r#","metadata":{{"exit_code":0,"ms":{},"cached":false}}"#, self.below(90_000));
        let metadata = if self.below(3) == 0 { metadata.as_str() } else { "" };
        actions.push(format!(
            r#"{{"id":"action-{index}","type":"{kind}","summary":"{summary}","status":"completed","coverage":"observed_only","target_refs":[{target}],"started_at":"{start}","completed_at":"{end}"{metadata}}}"#
        ));
        let (summary, source) = (self.sentence(), self.reference());
        evidence.push(format!(
            r#"{{"id":"evidence-{index}","kind":"log","summary":"{summary}","ref":{source},"observed_at":"{end}"}}"#
        ));
        if index.is_multiple_of(2) {
            let (name, place, size) = (self.text(2), self.reference(), self.below(1 << 20));
            let digest = Digest::of(self.next().to_le_bytes());
            artifacts.push(format!(
                r#"{{"id":"artifact-{index}","kind":"file","name":"{name}","role":"output","ref":{place},"digest":{{"algorithm":"sha-256","value":"{digest}"}},"size_bytes":{size}}}"#
            ));
            let name = self.text(3);
            checks.push(format!(
                r#"{{"id":"check-{index}","name":"{name}","status":"passed","evidence_ids":["evidence-{index}"],"criterion_ids":["c1"]}}"#
            ));
        }
    }

    /// A valid v0.3 receipt, without `integrity`, of about `bytes` once it is hashed.
    pub(crate) fn receipt(&mut self, bytes: usize) -> String {
        /// All but the lists, and half a step.
        const FRAME_BYTES: usize = 2500;
        let day = format!("2027-{:02}-{:02}", 1 + self.below(self.months), 1 + self.below(28));
        let size = bytes * (85 + self.below(31)) / 100;
        let (mut lists, mut length) = (<[Vec<String>; 4]>::default(), 0);
        while length == 0 || FRAME_BYTES + length < size {
            let before = lists.each_ref().map(Vec::len);
            self.step(before[0], &day, &mut lists);
            let added = lists.iter().zip(before).flat_map(|(list, before)| &list[before..]);
            length += added.map(String::len).sum::<usize>();
        }
        let [actions, artifacts, evidence, checks] = lists.map(|list| list.join(","));
        let [intent, criterion, outcome, effect, method] = [(); 5].map(|()| self.sentence());
        let [request, resource, run] = [(); 3].map(|()| self.reference());
        let (id, agent, tokens) = (self.next(), self.below(AGENTS), self.below(400_000));
        let (total, start, end) =
            (tokens as f64 * 0.000_003, self.time(&day, 0), self.time(&day, 58));
        let level = self.pick(&["executed", "observed", "checked"]);
        format!(
            r#"{{"schema_version":"agent-work-receipt/v0.3","receipt_id":"{id:016x}","intent":{{"summary":"{intent}","request_ref":{request},"criteria":[{{"id":"c1","text":"{criterion}","source":"requested"}}]}},"actor":{{"type":"agent","id":"agent-{agent}","runtime":{{"name":"example-runtime","version":"2.{agent}.0"}},"model":{{"provider":"example","name":"example-large"}}}},"authority":{{"mode":"delegated","status":"granted","scope":{{"actions":["edit","test"],"resources":[{resource}],"spend_limit":{{"currency":"USD","amount":5}}}}}},"actions":[{actions}],"artifacts":[{artifacts}],"evidence":[{evidence}],"outcome":{{"status":"succeeded","summary":"{outcome}","claim_level":"{level}","effects":[{{"id":"effect-0","summary":"{effect}","coverage":"enforced","action_ids":["action-0"],"evidence_ids":["evidence-0"]}}],"criteria_results":[{{"criterion_id":"c1","status":"met","evidence_ids":["evidence-0"],"confidence":0.9}}]}},"verification":{{"status":"passed","method":"{method}","verifier":{{"type":"service","id":"ci"}},"checks":[{checks}],"evidence_ids":["evidence-0"],"verified_at":"{end}"}},"cost":{{"currency":"USD","total":{total},"usage":[{{"name":"tokens","quantity":{tokens},"unit":"token"}}]}},"lineage":{{"run_ref":{run},"parent_receipt_refs":[],"references":[]}},"human_interventions":[],"timestamps":{{"started_at":"{start}","completed_at":"{end}","issued_at":"{end}"}}}}"#
        )
    }

    /// A receipt with one extension object of `members` members, in no order.
    pub(crate) fn wide_receipt(&mut self, members: usize) -> String {
        let mut text = self.receipt(5000);
        text.pop();
        text.push_str(r#","extensions":{"com.example.files":{"total":0"#);
        for index in 0..members {
            let _ = write!(text, r#","src/module/{:x}/{index}.rs":{index}"#, self.next() >> 40);
        }
        text + "}}}"
    }
}

/// The benchmark key with this number. Its id is `key-<number>`.
pub(crate) fn key(number: usize) -> SigningKey {
    SigningKey::from_seed(&Digest::of(number.to_le_bytes()).0)
}

/// The JWKS of the first `count` benchmark keys.
pub(crate) fn jwks(count: usize) -> String {
    let jwk = |n| {
        format!(r#"{{"kty":"OKP","crv":"Ed25519","kid":"key-{n}","x":"{}"}}"#, key(n).public_key())
    };
    format!(r#"{{"keys":[{}]}}"#, (0..count).map(jwk).collect::<Vec<_>>().join(","))
}

/// A policy that every receipt signed by the first benchmark key meets.
pub(crate) fn policy() -> String {
    let actors: Vec<_> = (0..AGENTS).map(|number| format!("agent:agent-{number}")).collect();
    let signer =
        format!("key_id = 'key-0'\nkey = '{}'\nspeaks_for = {actors:?}", key(0).public_key());
    format!("[[signer]]\n{signer}\n[require]\ntree = 'any'\nmax_cost = {{ USD = 5 }}")
}

pub(crate) fn hashed(receipt: &str) -> Result<String> {
    Ok(attach(&Document::parse(receipt)?, Encoding::Hex, Signatures::Drop)?)
}

/// `receipt`, signed by the benchmark key with this number.
pub(crate) fn signed(receipt: &str, number: usize) -> Result<String> {
    let (id, signer) =
        (format!("key-{number}"), Document::parse(r#"{"type":"service","id":"ci"}"#)?);
    let header = Header {
        key_id: &id,
        signer: Some(signer.root()),
        signed_at: Some("2027-12-31T12:00:00Z"),
        attests: Some(Attests::Observed),
    };
    Ok(sign(&Document::parse(receipt)?, &key(number), &header)?)
}
