//! The `gatewalk` command.

#[global_allocator]
static ALLOCATOR: gatewalk::HugePages = gatewalk::HugePages;

// The unwinder is linked in, since to load it as a shared library is a tenth of a short run.
#[cfg(all(target_os = "linux", target_env = "gnu", panic = "abort"))]
#[expect(unsafe_code, reason = "the block declares nothing")]
#[link(name = "gcc_eh", kind = "static")]
unsafe extern "C" {}

fn main() -> std::process::ExitCode {
    gatewalk::command_line()
}
