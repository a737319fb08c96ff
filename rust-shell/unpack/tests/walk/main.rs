//! The walk, on files that real archivers make. The tests need clamd and the tools in `pack::TOOLS` on the PATH.

mod bombs;
mod clamd;
mod held;
mod kinds;
mod opaque;
mod opened;
mod pack;
mod proof;
mod report;
mod report_parser;
mod zips;
