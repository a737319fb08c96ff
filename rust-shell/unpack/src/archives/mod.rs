//! Each `read` reports the members of the archive that starts its blob, and returns how many bytes it accounted for.

pub mod ar;
pub mod cpio;
pub mod lha;
pub mod rar;
pub mod seven_zip;
mod sparse;
pub mod tar;
pub mod zip;

/// A number that a header writes as text.
fn number(field: &[u8], radix: u32) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(field).ok()?.trim_matches([' ', '\0']), radix).ok()
}
