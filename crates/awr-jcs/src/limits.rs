//! Bounds on the structure of a document.

/// How much structure a parse accepts before it stops with an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The most nested containers, the root included. At most [`Limits::DEEPEST`] takes effect.
    pub max_depth: usize,
    /// The most values. Containers count; member names do not.
    pub max_values: usize,
}

impl Limits {
    /// The ceiling on `max_depth`, which keeps parsing and writing within any thread's stack.
    pub const DEEPEST: usize = 512;

    /// The default depth, and two million values. A parsed value takes about 36 bytes, where its
    /// text may take two, so a limit on the text's length alone does little to bound memory.
    pub const UNTRUSTED: Self = Self { max_depth: 128, max_values: 2_000_000 };
}

impl Default for Limits {
    /// 128 containers deep, and any number of values.
    fn default() -> Self {
        Self { max_depth: 128, max_values: usize::MAX }
    }
}
