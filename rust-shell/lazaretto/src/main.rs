use std::process::ExitCode;

fn main() -> ExitCode {
    // An unpacker confines itself before any thread starts, and reads no configuration.
    match &std::env::args_os().collect::<Vec<_>>()[..] {
        [_, command, folder] if command == lazaretto::workers::scan::unpackers::ARGUMENT => {
            lazaretto_unpack::serve(folder.as_ref())
        }
        _ => lazaretto::cli::main(),
    }
}
