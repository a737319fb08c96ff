//! What the streams of Office and Hangul documents say about passwords and macros.

use std::io::{self, Read};

#[derive(Default)]
pub struct Flags {
    pub encrypted: bool,
    pub macros: bool,
}

const HANGUL: &[u8] = b"HWP Document File";

/// `name` is the stream's, in lower case. A damaged stream tells as much as can be read of it.
pub fn read(name: &str, stream: &mut impl Read) -> Flags {
    let mut start = || {
        let mut bytes = Vec::new();
        stream.take(64).read_to_end(&mut bytes).ok();
        bytes.resize(64, 0);
        bytes
    };
    let encrypted = match name {
        "workbook" | "book" => return workbook(stream),
        "_vba_project" => return Flags { encrypted: false, macros: true },
        "encryptedpackage" | "encryptedsummary" | "\tdrmcontent" => true,
        // fEncrypted, in the file information block.
        "worddocument" => matches!(start()[..12], [_, 0xa5, .., flags] if flags & 1 != 0),
        "current user" => start()[12..16] == 0xf3d1_c4df_u32.to_le_bytes(),
        "fileheader" => matches!(start(), header if header.starts_with(HANGUL) && header[36] & 2 != 0),
        _ => false,
    };
    Flags { encrypted, macros: false }
}

/// Reads the records before the first sheet.
fn workbook(stream: &mut impl Read) -> Flags {
    const END: u16 = 0x0a;
    const FILE_PASS: u16 = 0x2f;
    const BOUND_SHEET: u16 = 0x85;
    const MACRO_SHEET: u8 = 1;
    let (mut flags, mut body) = (Flags::default(), Vec::new());
    let mut record = |body: &mut Vec<u8>| -> io::Result<u16> {
        let mut header = [0; 4];
        stream.read_exact(&mut header)?;
        body.resize(u16::from_le_bytes([header[2], header[3]]).into(), 0);
        stream.read_exact(body)?;
        Ok(u16::from_le_bytes([header[0], header[1]]))
    };
    if !record(&mut body).is_ok_and(|begin| begin & 0xff == 0x09) {
        return flags;
    }
    loop {
        match record(&mut body) {
            Ok(FILE_PASS) => return Flags { encrypted: true, ..flags },
            Ok(BOUND_SHEET) => flags.macros |= body.get(5) == Some(&MACRO_SHEET),
            Ok(END) | Err(_) => return flags,
            Ok(_) => {}
        }
    }
}

/// Compressed, and not encrypted.
pub fn is_packed_hangul(file_header: &[u8]) -> bool {
    file_header.starts_with(HANGUL) && file_header.get(36).is_some_and(|flags| flags & 3 == 1)
}

pub fn is_encrypted_hangul_3(head: &[u8]) -> bool {
    head.starts_with(b"HWP Document File V3.00 \x1a") && head.get(126..128).is_some_and(|password| password != [0, 0])
}
