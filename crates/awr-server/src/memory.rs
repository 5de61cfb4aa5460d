//! The allocator, set to keep the peak of memory low.

use std::ffi::c_long;

use mimalloc::{MiMalloc, sys};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// A freed block of this size goes back to the system at once. Otherwise each thread that has
/// read a huge receipt keeps its memory for some seconds more.
const RETURNED_KIB: c_long = 8 << 10;

pub(crate) fn configure() {
    mimalloc::option_set(sys::mi_option_arena_purge_immediate_size, RETURNED_KIB);
    // Huge pages raise the peak under load by a quarter. The crate's feature `no_thp` would also
    // take them from an `awr-verify` that is built beside this, which starts sooner with them.
    mimalloc::option_set(sys::mi_option_allow_thp, 0);
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}
