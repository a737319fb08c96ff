fn main() -> std::process::ExitCode {
    lazaretto::cli::main()
}
