//! Exit codes: 0 success, 1 a bad answer, 2 bad usage or configuration, 3 a service is down.

use std::process::ExitCode;

use lazaretto_anchors::{Misconfigured, Unreachable};
use lazaretto_devstack::NotInstalled;

use crate::{db, store};

pub fn code(error: &anyhow::Error) -> u8 {
    match error.downcast_ref::<sqlx::Error>() {
        Some(error) if db::is_outage(error) => 3,
        Some(error)
            if matches!(
                db::sqlstate(error),
                Some("2BP01" | "42501" | "LC007" | "LC017" | "LZ017" | "LZ030" | "LZ050" | "LZ900" | "LZ901" | "LZ910")
            ) =>
        {
            2
        }
        _ if error.is::<Misconfigured>() || error.is::<NotInstalled>() => 2,
        _ if error.is::<Unreachable>() || matches!(error.downcast_ref(), Some(store::Error::Unreachable(_))) => 3,
        _ => 1,
    }
}

pub fn verdict(good: bool) -> ExitCode {
    if good { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
