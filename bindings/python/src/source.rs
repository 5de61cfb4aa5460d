//! A Python file as a Rust reader.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// Reads through a Python function that takes a size and gives at most that many bytes.
pub(crate) struct Source {
    read: Py<PyAny>,
    raised: Raised,
}

/// What that function raised. The library would make a result of it, and so swallow even Ctrl-C.
#[derive(Clone, Default)]
pub(crate) struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    pub(crate) fn rethrow(&self) -> PyResult<()> {
        match self.0.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }
}

impl Source {
    pub(crate) fn new(read: Py<PyAny>) -> (Self, Raised) {
        let raised = Raised::default();
        (Self { read, raised: raised.clone() }, raised)
    }

    fn fill(&self, py: Python<'_>, buffer: &mut [u8]) -> PyResult<usize> {
        let bytes: PyBackedBytes = self.read.call1(py, (buffer.len(),))?.extract(py)?;
        let Some(start) = buffer.get_mut(..bytes.len()) else {
            return Err(PyValueError::new_err("read() gave more bytes than were asked for"));
        };
        start.copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Python::attach(|py| self.fill(py, buffer)).map_err(|error| {
            *self.raised.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
            io::Error::other("the file raised an exception")
        })
    }
}
