//! The binary's allocator: the system's, asking Linux for huge pages under large blocks.
//!
//! On a large grid, faulting in 4 KiB pages takes longer than the flood. It is sound because every call is passed on with a block
//! at least as large, and the advice alters no memory's contents. mimalloc gains as much on a large grid, but slows start-up.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system allocator, with advice.
#[derive(Debug)]
pub struct HugePages;

const HUGE_PAGE: usize = 2 << 20;

/// Clearing a huge page takes as long as faulting in a little under this much.
const LARGE: usize = HUGE_PAGE / 2;

/// Linux aligns a new mapping of whole huge pages, so that all of it can have them. Room is left for the allocator's header.
#[inline]
fn padded(layout: Layout) -> Layout {
    const HEADER: usize = 64;
    if !cfg!(target_os = "linux") || layout.size() < LARGE {
        return layout;
    }
    let size = (layout.size() + HEADER).next_multiple_of(HUGE_PAGE) - HEADER;
    Layout::from_size_align(size, layout.align()).unwrap_or(layout)
}

#[inline]
fn advise(block: *mut u8, size: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if size >= LARGE && !block.is_null() {
        // From the start of the page, so that the mapping stays in one piece and can grow in place.
        let before = block.addr() % 4096;
        // SAFETY: this advice is only a hint, and fails harmlessly where it does not apply.
        unsafe { libc::madvise(block.wrapping_sub(before).cast(), size + before, libc::MADV_HUGEPAGE) };
    }
    let _ = size;
    block
}

// SAFETY: each method keeps the contract of the `System` method that it calls, as a layout is always padded alike.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let layout = padded(layout);
        advise(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let layout = padded(layout);
        advise(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let size = Layout::from_size_align(size, layout.align()).map_or(size, |wanted| padded(wanted).size());
        advise(unsafe { System.realloc(block, padded(layout), size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, padded(layout)) }
    }
}
