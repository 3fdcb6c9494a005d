//! The `gatewalk` command.

#[global_allocator]
static ALLOCATOR: gatewalk::HugePages = gatewalk::HugePages;

fn main() -> std::process::ExitCode {
    gatewalk::command_line()
}
