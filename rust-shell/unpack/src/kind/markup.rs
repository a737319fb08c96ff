//! HTML, SVG and other XML. Whatever a browser would show as a page or a drawing must not pass for data.

use std::collections::BTreeSet;

use file_format::FileFormat;
use memchr::memmem;

use super::text::{HEAD, contains};

pub const SVG: &str = "image/svg+xml";
pub const XML: &str = "text/xml";
const XHTML: &str = "application/xhtml+xml";

/// The tags of the WHATWG MIME Sniffing rule, and `meta`, with which mail programs start a page.
const HTML: &str = "!doctype html,html,head,script,iframe,h1,div,font,table,a,style,title,b,body,br,p,meta";

/// The kinds of XML that the detector knows, by a word anywhere near the start.
pub const DIALECTS: [FileFormat; 27] = [
    FileFormat::Abiword,
    FileFormat::AbiwordTemplate,
    FileFormat::AdditiveManufacturingFormat,
    FileFormat::AdvancedStreamRedirector,
    FileFormat::Atom,
    FileFormat::CollaborativeDesignActivity,
    FileFormat::DrawIo,
    FileFormat::Extensible3d,
    FileFormat::ExtensibleStylesheetLanguageTransformations,
    FileFormat::Fictionbook,
    FileFormat::GeographyMarkupLanguage,
    FileFormat::GpsExchangeFormat,
    FileFormat::KeyholeMarkupLanguage,
    FileFormat::MathematicalMarkupLanguage,
    FileFormat::MpegDashMpd,
    FileFormat::Musicxml,
    FileFormat::ReallySimpleSyndication,
    FileFormat::SimpleObjectAccessProtocol,
    FileFormat::TiledMapXml,
    FileFormat::TiledTilesetXml,
    FileFormat::TimedTextMarkupLanguage,
    FileFormat::TrainingCenterXml,
    FileFormat::UniformOfficeFormatPresentation,
    FileFormat::UniformOfficeFormatSpreadsheet,
    FileFormat::UniformOfficeFormatText,
    FileFormat::UniversalSubtitleFormat,
    FileFormat::XmlLocalizationInterchangeFileFormat,
];

pub fn media_type(head: &[u8]) -> Option<&'static str> {
    let head = head.trim_ascii();
    let rest = head.strip_prefix(b"<")?;
    let start = rest[..rest.len().min(8192)].to_ascii_lowercase();
    let opens = |tag: &str| start.strip_prefix(tag.as_bytes()).is_some_and(|rest| rest.first().is_none_or(ends_name));
    let (declared, comment) = (start.starts_with(b"?xml"), start.starts_with(b"!--"));
    let root = root(head);
    let is_root = |name: &[u8]| root.is_some_and(|root| local(root).eq_ignore_ascii_case(name));
    let has_svg = has_element(&start, b"svg") && !contains(&start, b"<html");
    if start.starts_with(b"svg") || opens("!doctype svg") || is_root(b"svg") || ((declared || comment) && has_svg) {
        return Some(SVG);
    }
    if comment || start.starts_with(b"html") || start.starts_with(b"!doctype html") || HTML.split(',').any(opens) {
        return Some("text/html");
    }
    let Some(root) = root else {
        // A prolog that outlasts the head can hide any root.
        return declared.then_some(if head.len() < HEAD / 4 { XML } else { XHTML });
    };
    let tag = root_tag(head)?;
    if is_root(b"html") || has_script(head) {
        return Some(XHTML);
    }
    let closed = head.strip_suffix(b">").and_then(|rest| rest.strip_suffix(root)).is_some_and(|s| s.ends_with(b"</"));
    dialect(tag, root).or((declared || closed || contains(tag, b"xmlns")).then_some(XML))
}

/// Whether XML has code in a namespace in which a browser runs it. OpenDocument names these too, and has a
/// `script` element of its own.
fn has_script(head: &[u8]) -> bool {
    let namespaces = [&b"http://www.w3.org/1999/xhtml"[..], b"http://www.w3.org/2000/svg"];
    let declarations = namespaces.into_iter().flat_map(|namespace| memmem::find_iter(head, namespace));
    let prefixes = declarations.filter_map(|at| {
        let name = head[..at.checked_sub(1)?].trim_ascii_end().strip_suffix(b"=")?.trim_ascii_end();
        name.rsplit(u8::is_ascii_whitespace).next()?.strip_prefix(b"xmlns")
    });
    prefixes.collect::<BTreeSet<_>>().into_iter().any(|prefix| {
        let prefix = prefix.strip_prefix(b":").map_or(Vec::new(), |prefix| [prefix, b":"].concat());
        ["script", "iframe", "embed", "object"]
            .iter()
            .any(|name| has_element(head, &[&prefix, name.as_bytes()].concat()))
            || ["onload=", "onerror="].iter().any(|handler| contains(head, handler.as_bytes()))
    })
}

fn has_element(text: &[u8], name: &[u8]) -> bool {
    let ends = |at: usize| text.get(at + name.len()).is_none_or(|byte| ends_name(byte) || *byte == b'/');
    memmem::find_iter(text, name).any(|at| text[..at].ends_with(b"<") && ends(at))
}

/// The detector is shown only the root's tag, and must need all of its name: `<mapping>` is no `<map>`.
fn dialect(tag: &[u8], root: &[u8]) -> Option<&'static str> {
    let detect = |tag: &[u8]| FileFormat::from_bytes([b"<?xml version=\"1.0\"?><", tag].concat());
    let format = detect(&tag[..tag.len().min(100)]);
    let word = root.split(|&byte| byte == b':').next()?;
    let known = DIALECTS.iter().find(|dialect| **dialect == format)?;
    (detect(&word[..word.len().saturating_sub(1)]) != format).then(|| known.media_type())
}

/// The name of the first element.
pub fn root(head: &[u8]) -> Option<&[u8]> {
    let tag = root_tag(head)?;
    Some(&tag[..tag.iter().position(|byte| ends_name(byte) || *byte == b'/').unwrap_or(tag.len())])
}

/// What stands between the brackets of the first element's tag.
fn root_tag(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        rest = &rest[memchr::memchr(b'<', rest)? + 1..];
        let end: &[u8] = match rest {
            [b'!', b'-', b'-', ..] => b"-->",
            [b'?', ..] => b"?>",
            [b'!', ..] => continue,
            _ => return rest.split(|&byte| byte == b'>').next(),
        };
        rest = &rest[memmem::find(rest, end)?..];
    }
}

/// A name without its namespace prefix.
pub fn local(name: &[u8]) -> &[u8] {
    name.rsplit(|&byte| byte == b':').next().unwrap_or(name)
}

fn ends_name(byte: &u8) -> bool {
    *byte == b'>' || byte.is_ascii_whitespace()
}
