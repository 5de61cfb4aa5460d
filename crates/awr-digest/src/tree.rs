//! The digest of a tree of files, `awr-tree/v1`.

/// What kind of thing is at a path, as Git tells them apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    /// An ordinary file.
    File,
    /// A file that its owner may execute.
    Executable,
    /// A symbolic link.
    Link,
    /// A submodule, which stands for its commit.
    Submodule,
}

impl Mode {
    /// The mode as Git spells it, such as `100644`.
    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
            Self::Submodule => "160000",
        }
    }

    /// The mode with this spelling.
    pub fn from_octal(text: &str) -> Option<Self> {
        let all = [Self::File, Self::Executable, Self::Link, Self::Submodule];
        all.into_iter().find(|mode| mode.octal() == text)
    }
}
