//! The objects of an RTF document, as far as they are written in plain hexadecimal. clamd may find more.

use std::io::{self, BufWriter, Write};

use crate::blob::Blob;
use crate::container::{Container, Member};
use crate::found::Stop;

const OBJECT: &[u8] = b"\\objdata";

pub fn read(container: &mut Container, blob: &Blob) -> Result<(), Stop> {
    for at in blob.find(OBJECT) {
        container.report.opaque = true;
        container.walk.spend(4096)?;
        let mut output = container.walk.output();
        // Writing fails only at a limit, which `finish` reports.
        let _ = unhex(&blob.skip(at + OBJECT.len() as u64), BufWriter::new(&mut output));
        let object = container.finish("object", output)?;
        container.add(Member::named("object"), &object)?;
    }
    Ok(())
}

fn unhex(text: &Blob, mut output: impl Write) -> io::Result<()> {
    let bytes = io::Read::bytes(text.reader()).map_while(Result::ok).filter(|byte| !byte.is_ascii_whitespace());
    let mut digits = bytes.map_while(|byte| char::from(byte).to_digit(16));
    while let (Some(high), Some(low)) = (digits.next(), digits.next()) {
        output.write_all(&[(high << 4 | low) as u8])?;
    }
    output.flush()
}
