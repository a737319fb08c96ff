//! Private servers on this machine, for `lazaretto dev` and for the tests.

mod child;
pub mod clamd;
pub mod postgres;
pub mod test_signatures;

use std::net::TcpListener;
use std::path::PathBuf;

pub use self::child::Child;
use crate::failure::Misconfigured;

/// `preferred` if it is free on loopback, otherwise any port that is.
pub fn free_port(preferred: u16) -> std::io::Result<u16> {
    let listener = TcpListener::bind(("127.0.0.1", preferred)).or_else(|_| TcpListener::bind(("127.0.0.1", 0)))?;
    Ok(listener.local_addr()?.port())
}

/// Looks on PATH, then in the places where packages hide their programs.
pub fn find_program(name: &str, elsewhere: impl IntoIterator<Item = PathBuf>) -> Result<PathBuf, Misconfigured> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .chain(elsewhere)
        .map(|folder| folder.join(name))
        .find(|candidate| candidate.is_file())
        .ok_or_else(|| Misconfigured(format!("`{name}` is not installed. `infra/setup.sh` installs what is missing")))
}

pub fn random_secret() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}
