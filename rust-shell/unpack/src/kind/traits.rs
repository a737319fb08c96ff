//! The traits that a part's type, name or first bytes show.

use super::text::{contains, without_bom};
use crate::found::Trait;

const PROGRAMS: &str = "application/java-archive application/java-vm application/vnd.android.aab \
    application/vnd.android.dex application/vnd.android.package-archive application/vnd.microsoft.portable-executable \
    application/vnd.ms-appx application/vnd.ms-appx.bundle application/vnd.ms-htmlhelp application/x-appimage \
    application/x-dosexec application/x-executable application/x-ios-app application/x-mach-binary \
    application/x-ms-ne-executable application/x-ms-shortcut application/x-msi text/x-msdos-batch";

/// Files that run at a double click, and have no magic number to know them by.
const SCRIPTS: &str =
    "applescript bat cmd command hta js jse msc ps1 psm1 reg scf scpt scr sct sh vb vbe vbs ws wsc wsf wsh";

pub fn traits(media_type: &str, name: &str, head: &[u8]) -> Vec<Trait> {
    // Windows drops dots and spaces from the end of a name.
    let name = name.trim_end_matches(['.', ' ']).replace('\\', "/").to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let shebang = without_bom(head).strip_prefix(b"#!").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"/"));
    let executable = shebang
        || PROGRAMS.split(' ').any(|program| program == media_type)
        || SCRIPTS.split(' ').any(|script| script == extension)
        // A DOS program is bare code, while a mail is often named after a domain.
        || (extension == "com" && media_type == super::BINARY);
    let macros = (name.contains("xl/macrosheets/") && !name.ends_with(".rels"))
        || name.ends_with("vbaproject.bin")
        // A Basic module of OpenDocument, as a member or within a flat file.
        || (media_type == super::markup::XML && [&b"<script:module"[..], b"<ooo:module"].iter().any(|tag| contains(head, tag)));
    [(macros, Trait::Macros), (executable, Trait::Executable)]
        .into_iter()
        .filter_map(|(is, it)| is.then_some(it))
        .collect()
}
