//! The binary's allocator: the system's, asking Linux for huge pages under large blocks.
//!
//! On a large grid, faulting in 4 KiB pages takes longer than the flood. It is sound because every call is passed on
//! unchanged, and the advice alters no memory's contents. mimalloc gains as much on a large grid, but slows start-up.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system allocator, with advice.
#[derive(Debug)]
pub struct HugePages;

#[inline]
fn advise(block: *mut u8, size: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if size >= 4 << 20 && !block.is_null() {
        // From the start of the page, so that the mapping stays in one piece and can grow in place.
        let before = block.addr() % 4096;
        // SAFETY: this advice is only a hint, and fails harmlessly where it does not apply.
        unsafe { libc::madvise(block.wrapping_sub(before).cast(), size + before, libc::MADV_HUGEPAGE) };
    }
    let _ = size;
    block
}

// SAFETY: each method keeps the contract of the `System` method that it calls with the same arguments.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advise(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advise(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advise(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
