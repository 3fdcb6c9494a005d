//! What is done for the processor's sake. This is the only module with `unsafe`, and each file says why it is sound.
#![allow(unsafe_code)]

mod pages;
pub mod simd;

pub use pages::HugePages;
