//! Vectors on files of spans, and on proof files.

use anyhow::{Result, bail};
use awr_model::Digest;
use awr_model::digest::{self, Commitment, Encoding};
use awr_model::spans::{Collector, Disclosure, ErrorKind, Traces};
use serde_json::{Value, json};

use super::suite::{Record, Vector, same};

pub(super) fn read(file: &mut Record, out: &mut Vec<Vector>) -> Result<()> {
    file.each("span_file_vectors", |vector| {
        let (name, text): (String, String) = (vector.take("name")?, vector.take("text")?);
        let expected: Option<Value> = vector.take("traces")?;
        out.push(Vector::function("spans", name, move || check_spans(&text, expected.as_ref())));
        Ok(())
    })?;
    file.each("proof_vectors", |vector| {
        let (name, proof): (String, Value) = (vector.take("name")?, vector.take("proof")?);
        let root = Digest::decode(&vector.take::<String>("root")?, Encoding::Hex)?;
        let commitment = Commitment { root, leaf_count: vector.optional("leaf_count")? };
        let expected: String = vector.take("expected")?;
        out.push(Vector::function("proof", name, move || {
            same("the result", proof_result(&proof, &commitment), &*expected)
        }));
        Ok(())
    })
}

fn check_spans(text: &str, expected: Option<&Value>) -> Result<()> {
    let mut collector = Collector::exact();
    let traces = collector.read(text.as_bytes()).and_then(|()| collector.finish());
    match (traces, expected) {
        (Ok(traces), Some(expected)) => same("the traces", &listed(&traces), expected),
        (Ok(traces), None) => bail!("it should be refused, and gives {}", listed(&traces)),
        (Err(error), Some(_)) => bail!("it is refused: {error}"),
        (Err(_), None) => Ok(()),
    }
}

fn listed(traces: &Traces) -> Value {
    let mut list = Vec::new();
    for trace in traces.all() {
        let (root, leaf_count) = (trace.tree.root().to_string(), trace.tree.leaf_count());
        list.push(json!({ "trace_id": trace.id, "root": root, "leaf_count": leaf_count }));
    }
    list.into()
}

fn proof_result(proof: &Value, commitment: &Commitment) -> &'static str {
    let verified = Disclosure::parse(&proof.to_string()).and_then(|file| file.verify(commitment));
    match verified.as_ref().map_err(|error| error.kind()) {
        Ok(()) => "holds",
        Err(ErrorKind::Digest(digest::Error::NotIncluded)) => "does_not_hold",
        Err(_) => "refused",
    }
}
