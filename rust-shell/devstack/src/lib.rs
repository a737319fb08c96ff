//! Private servers on this machine, for `lazaretto dev`, the tests and the benchmark.

mod child;
pub mod clamd;
pub mod postgres;
pub mod test_signatures;

use std::net::TcpListener;
use std::path::PathBuf;

pub use self::child::Child;

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not installed. `infra/setup.sh` installs what is missing")]
pub struct NotInstalled(String);

/// `preferred` if it is free on loopback, otherwise any port that is.
pub fn free_port(preferred: u16) -> std::io::Result<u16> {
    let listener = TcpListener::bind(("127.0.0.1", preferred)).or_else(|_| TcpListener::bind(("127.0.0.1", 0)))?;
    Ok(listener.local_addr()?.port())
}

/// Looks on PATH, then in the places where packages hide their programs.
pub fn find_program(name: &str, elsewhere: impl IntoIterator<Item = PathBuf>) -> Result<PathBuf, NotInstalled> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .chain(elsewhere)
        .map(|folder| folder.join(name))
        .find(|candidate| candidate.is_file())
        .ok_or_else(|| NotInstalled(name.to_owned()))
}

pub fn random_secret() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}
