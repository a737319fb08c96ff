//! The audit chain's formats, and every check of a hash, a signature, a row or a manifest. It does no I/O.

pub mod erasure;
pub mod export;
mod finding;
pub mod format;
mod manifest;
pub mod receipt;
pub mod rows;
pub mod signed;
pub mod tenant_export;
pub mod tree;

pub use self::finding::{Finding, Kind};
pub use self::manifest::{Boundary, LastAnchor, Manifest, Succession, Trees};
pub use self::signed::Signed;
