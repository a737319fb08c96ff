//! Writes a fit `clamd.conf` and our signature files.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

const SETTINGS: &str = include_str!("../../embedded/clamd/clamd.conf");
static SIGNATURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/clamd/signatures");

/// clamd cannot take a larger MaxFileSize.
const MAX_SCAN_MIB: u64 = 2047;

/// `StreamMaxLength` and `MaxScanSize`.
pub(super) fn limits_in_mib(stream_limit: u64) -> (u64, u64) {
    let stream_mib = stream_limit.div_ceil(1 << 20);
    (stream_mib, (stream_mib * 4).min(MAX_SCAN_MIB))
}

/// The shipped settings, sized for `stream_limit` bytes, and where this clamd lives.
pub fn render(stream_limit: u64, socket: &Path, database: &Path) -> String {
    let (stream_mib, scan_mib) = limits_in_mib(stream_limit);
    let mut text: String = SETTINGS
        .lines()
        .map(|line| match line.split_once(' ') {
            Some((name @ "StreamMaxLength", _)) => format!("{name} {stream_mib}M\n"),
            Some((name @ ("MaxFileSize" | "MaxScanSize"), _)) => format!("{name} {scan_mib}M\n"),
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

/// An engine that `opens_rar` needs no signature to hold RAR archives back.
pub fn write_signatures(folder: &Path, opens_rar: bool) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    SIGNATURES
        .files()
        .filter(|file| !(opens_rar && file.path().file_stem() == Some("lazaretto-rar".as_ref())))
        .try_for_each(|file| fs::write(folder.join(file.path()), file.contents()))
}
