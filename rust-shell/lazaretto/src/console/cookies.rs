//! The console's cookies. No script can read one, and no other site's form sends one.

use axum::http::{HeaderMap, HeaderName, Uri, header};

use super::session::text;

/// The session's secret.
pub const SESSION: &str = "lazaretto_console";
/// Where this browser last signed in.
pub const TENANT: &str = "lazaretto_tenant";
/// The provider has a session of its own, and must not let the next person at this browser straight back in.
pub const SIGNED_OUT: &str = "lazaretto_signed_out";
pub const A_YEAR: i32 = 365 * 24 * 3600;

/// Split as bytes, because another application's cookie on this host need not be text.
pub fn get<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    let pairs =
        headers.get_all(header::COOKIE).into_iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    pairs
        .filter_map(|pair| str::from_utf8(pair).ok())
        .find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

pub fn set(headers: &HeaderMap, name: &str, value: &str, seconds: i32) -> (HeaderName, String) {
    set_under("/console", headers, name, value, seconds)
}

pub fn set_under(path: &str, headers: &HeaderMap, name: &str, value: &str, seconds: i32) -> (HeaderName, String) {
    let secure = if has_tls(headers) { "; Secure" } else { "" };
    (header::SET_COOKIE, format!("{name}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"))
}

/// Anywhere but on loopback, it is taken for granted.
pub fn has_tls(headers: &HeaderMap) -> bool {
    let host = text(headers, "host").and_then(|host| host.parse::<Uri>().ok());
    let is_local = matches!(host.as_ref().and_then(Uri::host), Some("localhost" | "127.0.0.1" | "[::1]"));
    !is_local || text(headers, "x-forwarded-proto") == Some("https")
}
