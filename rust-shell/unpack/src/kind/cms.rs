//! Recognises CMS (PKCS #7) by its content types.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Data,
    /// Signed, digested or authenticated.
    Signed,
    TimeStamped,
    Compressed,
    Encrypted,
}

/// What the value of an object identifier stands for.
pub fn content(identifier: &[u8]) -> Option<Content> {
    // Under 1.2.840.113549.1, PKCS #7 is 7 and the types that S/MIME added are 9.16.1.
    Some(match identifier.strip_prefix(b"\x2a\x86\x48\x86\xf7\x0d\x01")? {
        [7, 1] => Content::Data,
        [7, 2 | 5] | [9, 16, 1, 2] => Content::Signed,
        [7, 3 | 4 | 6] | [9, 16, 1, 23] => Content::Encrypted,
        [9, 16, 1, 9] => Content::Compressed,
        [9, 16, 1, 31] => Content::TimeStamped,
        _ => return None,
    })
}

/// The type of the envelope that `head` starts, in DER or BER.
pub fn content_of(head: &[u8]) -> Option<Content> {
    let [0x06, rest @ ..] = length(head.strip_prefix(b"\x30")?)?.1 else { return None };
    let (count, value) = length(rest)?;
    content(value.get(..count.into())?)
}

/// The last byte of a length, and what follows it.
fn length(bytes: &[u8]) -> Option<(u8, &[u8])> {
    let (length, rest) = bytes.split_at_checked(1 + usize::from(bytes.first()?.saturating_sub(0x80)))?;
    Some((*length.last()?, rest))
}
