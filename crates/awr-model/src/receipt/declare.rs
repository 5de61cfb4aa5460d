//! The two shapes that all of a receipt is made of: closed records and closed sets of words.

/// A member's type, where `[T]` is a list.
macro_rules! held {
    ([$item:ty]) => { Vec<$item> };
    ($type:ty) => { $type };
}

/// What a caller may give for a member.
macro_rules! given {
    ([$item:ty]) => { impl IntoIterator<Item = impl Into<$item>> };
    (u64) => { u64 };
    ($type:ty) => { impl Into<$type> };
}

/// From what was given to what is held.
macro_rules! taken {
    ([$item:ty], $value:ident) => {
        $value.into_iter().map(Into::into).collect()
    };
    ($type:ty, $value:ident) => {
        $value.into()
    };
}

/// Records. `new` takes the first group of members, the `lists` start empty, and the rest absent.
macro_rules! records {
    ($(
        $(#[$about:meta])*
        $name:ident { $($(#[$a:meta])* $needed:ident: $needed_type:tt,)* }
        $(lists { $($(#[$b:meta])* $list:ident: $list_type:tt,)* })?
        optional { $($(#[$c:meta])* $optional:ident: $optional_type:tt,)* }
    )*) => {$(
        $(#[$about])*
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$a])* #[serde(with = "super::wire")] pub $needed: held!($needed_type),)*
            $($($(#[$b])* pub $list: held!($list_type),)*)?
            $(
                $(#[$c])*
                #[serde(default, with = "super::wire", skip_serializing_if = "Option::is_none")]
                pub $optional: Option<held!($optional_type)>,
            )*
        }

        impl super::wire::Plain for $name {}

        #[allow(clippy::new_without_default, reason = "few records need no argument")]
        impl $name {
            /// The record with these members, and no others that it can do without.
            pub fn new($($needed: given!($needed_type)),*) -> Self {
                Self {
                    $($needed: taken!($needed_type, $needed),)*
                    $($($list: Vec::new(),)*)?
                    $($optional: None,)*
                }
            }

            $($(
                $(#[$b])*
                #[must_use]
                pub fn $list(self, items: given!($list_type)) -> Self {
                    Self { $list: taken!($list_type, items), ..self }
                }
            )*)?

            $(
                $(#[$c])*
                #[must_use]
                pub fn $optional(mut self, value: given!($optional_type)) -> Self {
                    self.$optional = Some(taken!($optional_type, value));
                    self
                }
            )*
        }
    )*};
}

/// Sets of words. A later version of the contract may add to one.
macro_rules! words {
    ($($(#[$about:meta])* $name:ident { $($variant:ident = $word:literal),* $(,)? })*) => {$(
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`.")] #[serde(rename = $word)] $variant,)*
        }

        impl super::wire::Plain for $name {}

        impl $name {
            /// Every value, in the schema's order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The value's name in a receipt.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            /// The value with this name.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.as_str() == name)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    )*};
}
