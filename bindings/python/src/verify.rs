//! Verifying, reports and the gate.

use std::sync::{Mutex, PoisonError};

use awr_bindings::Verified;
use pyo3::prelude::*;

use crate::error::detached;
use crate::source::{Raised, Source};

/// The verdict, and the whole answer as JSON.
type Answer = (&'static str, String);

fn answer(verified: Verified) -> Answer {
    (verified.verdict, verified.json)
}

#[pyclass(frozen)]
pub(crate) struct Verifier(awr_bindings::Verifier);

#[pymethods]
impl Verifier {
    #[new]
    fn new(
        py: Python<'_>,
        keys: Vec<Vec<u8>>,
        trust: Option<&[u8]>,
        strict: bool,
        log: Option<&[u8]>,
    ) -> PyResult<Self> {
        detached(py, || awr_bindings::Verifier::new(&keys, trust, strict)?.with_log(log).map(Self))
    }

    fn verify(&self, py: Python<'_>, receipt: &[u8]) -> Answer {
        answer(py.detach(|| self.0.verify(receipt)))
    }

    fn verify_with(
        &self,
        py: Python<'_>,
        receipt: &[u8],
        spans: Option<&[u8]>,
        proof: Option<&[u8]>,
    ) -> PyResult<Answer> {
        detached(py, || self.0.verify_with(receipt, spans, proof).map(answer))
    }
}

#[pyclass]
pub(crate) struct Archive {
    /// Never locked: it only makes the reader `Sync`, as a Python object must be.
    inner: Mutex<awr_bindings::Archive>,
    raised: Raised,
}

impl Archive {
    fn advance<T: Send>(
        &mut self,
        py: Python<'_>,
        step: impl FnOnce(&mut awr_bindings::Archive) -> T + Send,
    ) -> PyResult<T> {
        let inner = self.inner.get_mut().unwrap_or_else(PoisonError::into_inner);
        let outcome = py.detach(|| step(inner));
        self.raised.rethrow()?;
        Ok(outcome)
    }
}

#[pymethods]
impl Archive {
    #[new]
    fn new(py: Python<'_>, read: Py<PyAny>) -> PyResult<Self> {
        let (source, raised) = Source::new(read);
        let opened = detached(py, || awr_bindings::Archive::open(source));
        raised.rethrow()?;
        Ok(Self { inner: Mutex::new(opened?), raised })
    }

    fn verify_next(&mut self, py: Python<'_>, verifier: &Verifier) -> PyResult<Vec<Answer>> {
        let answers = self.advance(py, |archive| archive.verify_next(&verifier.0))?;
        Ok(answers.into_iter().map(answer).collect())
    }
}

#[pyclass]
pub(crate) struct Reporter(awr_bindings::Reporter);

#[pymethods]
impl Reporter {
    #[new]
    fn new(verifier: &Verifier) -> Self {
        Self(awr_bindings::Reporter::new(&verifier.0))
    }

    fn add(&mut self, py: Python<'_>, name: &str, receipt: &[u8]) {
        py.detach(|| self.0.add(name, receipt));
    }

    fn add_next(&mut self, py: Python<'_>, name: &str, archive: &mut Archive) -> PyResult<bool> {
        archive.advance(py, |archive| self.0.add_next(name, archive))
    }

    fn write(&self, py: Python<'_>, format: &str) -> PyResult<String> {
        detached(py, || self.0.write(format))
    }
}

#[pyfunction]
pub(crate) fn gate(
    py: Python<'_>,
    policy: &[u8],
    receipts: Vec<Vec<u8>>,
    options: &str,
) -> PyResult<String> {
    detached(py, || awr_bindings::gate(policy, &receipts, options))
}
