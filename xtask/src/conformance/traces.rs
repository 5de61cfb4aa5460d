//! Vectors on trace commitments.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use awr_model::Document;
use awr_model::digest::Trace;
use serde_json::Value;

use super::suite::{Record, Vector, same};

pub(super) fn read(file: &mut Record, out: &mut Vec<Vector>) -> Result<()> {
    let mut roots = HashMap::new();
    file.each("trace_commitment_vectors", |vector| {
        let (name, root): (String, String) = (vector.take("name")?, vector.take("expected_root")?);
        let (spans, count): (Vec<Value>, u64) = (vector.take("spans")?, vector.take("leaf_count")?);
        if let Some(other) = vector.optional::<String>("differs_from")? {
            let earlier = roots.get(&other).with_context(|| format!("no earlier {other:?}"))?;
            ensure!(*earlier != root, "it expects the root of {other:?}");
        }
        roots.insert(name.clone(), root.clone());
        out.push(Vector::function("trace", name, move || {
            let mut trace = Trace::new();
            for span in &spans {
                trace.add(Document::parse(span.to_string())?.root())?;
            }
            let tree = trace.finish();
            same("the root", &tree.root().to_string(), &root)?;
            same("the leaf count", tree.leaf_count(), count)
        }));
        Ok(())
    })
}
