//! The real binary, over real sockets. Each test runs on SQLite, and on the PostgreSQL server whose
//! URL is in `AWR_TEST_POSTGRES`. Every answer of the API is held to the OpenAPI document.

#![cfg(test)]

/// Makes two tests of each function, which takes a new database.
macro_rules! on_both {
    ($($(#[$attribute:meta])* $name:ident),* $(,)?) => {
        mod sqlite {$(
            #[test]
            $(#[$attribute])*
            fn $name() {
                super::$name(&crate::harness::Database::sqlite());
            }
        )*}
        mod postgres {$(
            #[test]
            #[ignore = "needs PostgreSQL"]
            fn $name() {
                super::$name(&crate::harness::Database::postgres());
            }
        )*}
    };
}

mod admin;
mod archive;
mod browser;
mod cases;
mod durability;
mod harness;
mod import;
mod log;
mod operations;
mod pages;
mod released;
mod roles;
mod search;
mod sessions;
mod sync;
mod transfer;
mod trust;
mod validate;
mod work;
