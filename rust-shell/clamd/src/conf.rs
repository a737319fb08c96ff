//! Writes a fit `clamd.conf` and our signature files.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

const SETTINGS: &str = include_str!("../embedded/clamd/clamd.conf");
static SIGNATURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/clamd/signatures");

/// clamd cannot take a larger MaxFileSize.
const MAX_SCAN_MIB: u64 = 2047;

pub const MAX_FILES: u32 = 10_000;
pub const MAX_RECURSION: u32 = 17;

/// The most bytes that one scan takes, counting every layer: clamd's `MaxScanSize`.
pub fn scan_limit(stream_limit: u64) -> u64 {
    (stream_limit.div_ceil(1 << 20) * 4).min(MAX_SCAN_MIB) << 20
}

/// The shipped settings, sized for `stream_limit` bytes, and where this clamd lives.
pub fn render(stream_limit: u64, socket: &Path, database: &Path) -> String {
    let scan_mib = scan_limit(stream_limit) >> 20;
    let mut text: String = SETTINGS
        .lines()
        .map(|line| match line.split_once(' ') {
            Some((name @ ("StreamMaxLength" | "MaxFileSize" | "MaxScanSize"), _)) => format!("{name} {scan_mib}M\n"),
            _ => format!("{line}\n"),
        })
        .collect();
    text += "\n# No TCPSocket: clamd's TCP has no authentication.\n";
    text + &format!("LocalSocket {}\nLocalSocketMode 660\nDatabaseDirectory {}\n", socket.display(), database.display())
}

/// The lines that follow `render` for a clamd which the host's service manager starts.
pub fn on_host(temporary_folder: &Path, user: &str) -> String {
    let why = "# clamd parses hostile files, so if root starts it, it becomes this user.";
    format!("TemporaryDirectory {}\n\n{why}\nUser {user}\n", temporary_folder.display())
}

pub fn write_signatures(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    SIGNATURES.extract(folder)
}
