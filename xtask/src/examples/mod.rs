//! The generated parts of `fixtures/` and `conformance/`.

pub(crate) fn files() -> anyhow::Result<Vec<(String, String)>> {
    Ok(Vec::new())
}
