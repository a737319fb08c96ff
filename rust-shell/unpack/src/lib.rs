//! Finds the parts of a file, so that clamd can be made to read each.
//!
//! The *walk* opens a file's containers to any depth and reports every part. It hands back the bytes of each part that
//! clamd is not known to reach by itself. [`serve`] runs it in a confined process, and [`Unpacker`] talks to that.

mod archives;
mod blob;
mod clamd;
mod codecs;
mod container;
mod documents;
mod found;
mod held;
mod kind;
mod opaque;
mod open;
mod process;
mod report;
mod scratch;
mod search;
mod streams;
mod walk;

pub use clamd::{SMALL, bundle, wrapping};
pub use found::{Trait, Unread};
pub use kind::names as type_names;
pub use process::{Fault, ReportParser, Unpacker, confine, serve};
pub use report::{Event, Limits, Part, Summary, Wanted};
pub use walk::walk;
