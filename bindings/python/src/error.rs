//! Errors as Python raises them.

use pyo3::prelude::*;

pyo3::import_exception!(agent_work_receipt._errors, Error);
pyo3::import_exception!(agent_work_receipt._errors, InvalidReceiptError);

/// Runs `work` without the GIL, and raises its error.
pub(crate) fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> awr_bindings::Result<T> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(|error| match error.issues {
        Some(issues) => InvalidReceiptError::new_err((error.message, issues)),
        None => Error::new_err(error.message),
    })
}
