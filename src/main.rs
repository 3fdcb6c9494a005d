//! The `gatewalk` command.

fn main() -> std::process::ExitCode {
    gatewalk::command_line()
}
