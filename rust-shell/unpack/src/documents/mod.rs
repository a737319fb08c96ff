//! Takes attachments and embedded files out of documents and envelopes.

mod calendar;
mod cms;
pub mod encodings;
mod mail;
mod ole;
mod openpgp;
mod pdf;
mod shar;
mod uuencode;
mod values;

#[cfg(test)]
mod tests;

use std::io;

use crate::found::{Found, Input, Stop, Unread};

/// Reports what is inside `input`, whose first 64 KiB are `head`. Returns whether it is a document or an envelope.
pub fn open(input: &mut dyn Input, head: &[u8], found: &mut dyn Found) -> Result<bool, Stop> {
    // Every reader gets its turn, because one file can be a mail to one program and a PDF to another.
    let mut opened = false;
    for reader in [
        ole::open,
        cms::open,
        openpgp::open,
        mail::open,
        uuencode::open,
        shar::open,
        calendar::open,
        values::open,
        pdf::open,
    ] {
        match reader(input, head, found) {
            Ok(recognised) => opened |= recognised,
            Err(Failure::Stopped) => return Err(Stop),
            Err(Failure::Unreadable) => opened = found.unread(None, Unread::UnsupportedContainer).map(|()| true)?,
            Err(Failure::TooLarge) => opened = found.unread(None, Unread::ScanLimitsExceeded).map(|()| true)?,
        }
    }
    Ok(opened)
}

/// Why a reader gave up on its container.
enum Failure {
    Stopped,
    Unreadable,
    TooLarge,
}

impl From<Stop> for Failure {
    fn from(_: Stop) -> Self {
        Self::Stopped
    }
}

impl From<io::Error> for Failure {
    fn from(_: io::Error) -> Self {
        Self::Unreadable
    }
}
