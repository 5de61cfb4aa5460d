//! Keys, building, signing and traces.

use awr_bindings::traces;
use pyo3::prelude::*;

use crate::error::detached;

#[pyclass(frozen)]
pub(crate) struct SigningKey(awr_bindings::SigningKey);

#[pymethods]
impl SigningKey {
    #[staticmethod]
    fn from_seed(py: Python<'_>, seed: &[u8], key_id: Option<String>) -> PyResult<Self> {
        detached(py, || awr_bindings::SigningKey::from_seed(seed, key_id).map(Self))
    }

    #[staticmethod]
    fn read(py: Python<'_>, text: &[u8], key_id: Option<String>) -> PyResult<Self> {
        detached(py, || awr_bindings::SigningKey::read(text, key_id).map(Self))
    }

    fn to_pem(&self) -> String {
        self.0.to_pem()
    }

    fn describe(&self) -> String {
        self.0.describe()
    }

    fn sign(&self, py: Python<'_>, receipt: &[u8], options: &str) -> PyResult<String> {
        detached(py, || awr_bindings::sign(receipt, &self.0, options))
    }
}

#[pyfunction]
pub(crate) fn describe_public_key(
    py: Python<'_>,
    text: &[u8],
    key_id: Option<String>,
) -> PyResult<String> {
    detached(py, || awr_bindings::describe_public_key(text, key_id))
}

#[pyfunction]
pub(crate) fn canonical_json(py: Python<'_>, json: &[u8]) -> PyResult<Vec<u8>> {
    detached(py, || awr_bindings::canonical_json(json))
}

#[pyfunction]
pub(crate) fn build(py: Python<'_>, draft: &[u8], receipt_id: &str, now: &str) -> PyResult<String> {
    detached(py, || awr_bindings::build(draft, receipt_id, now))
}

#[pyfunction]
pub(crate) fn content_hash(py: Python<'_>, receipt: &[u8], encoding: &str) -> PyResult<String> {
    detached(py, || awr_bindings::content_hash(receipt, encoding))
}

#[pyfunction]
pub(crate) fn attach_hash(py: Python<'_>, receipt: &[u8], rehash: bool) -> PyResult<String> {
    detached(py, || awr_bindings::attach_hash(receipt, rehash))
}

#[pyfunction]
pub(crate) fn commitments(
    py: Python<'_>,
    spans: &[u8],
    trace_id: Option<&str>,
) -> PyResult<String> {
    detached(py, || traces::commitments(spans, trace_id))
}

#[pyfunction]
pub(crate) fn commit(
    py: Python<'_>,
    receipt: &[u8],
    spans: &[u8],
    trace_id: Option<&str>,
    rehash: bool,
    now: &str,
) -> PyResult<String> {
    detached(py, || traces::commit(receipt, spans, trace_id, rehash, now))
}

#[pyfunction]
pub(crate) fn prove(py: Python<'_>, span: &[u8], spans: &[u8]) -> PyResult<String> {
    detached(py, || traces::prove(span, spans))
}

#[pyfunction]
pub(crate) fn check_proof(py: Python<'_>, proof: &[u8], receipt: &[u8]) -> PyResult<String> {
    detached(py, || traces::check_proof(proof, receipt))
}

#[pyfunction]
pub(crate) fn receipts_from_trace(py: Python<'_>, spans: &[u8], options: &str) -> PyResult<String> {
    detached(py, || awr_bindings::receipts_from_trace(spans, options))
}

#[pyfunction]
pub(crate) fn new_id(py: Python<'_>, now_millis: u64, random: &[u8]) -> PyResult<String> {
    detached(py, || awr_bindings::new_id(now_millis, random))
}
