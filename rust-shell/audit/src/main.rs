//! `lazaretto audit` by itself, for an auditor who wants to build and read nothing else.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use lazaretto_anchors::settings::{Source, variables};
use lazaretto_anchors::{AnchorStore, Location, Misconfigured, Unreachable};
use lazaretto_audit::{command, output};

/// Checks a receipt or an export of Lazaretto's audit chain against the signed anchors, with no database.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(flatten)]
    options: command::Options,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// A configuration file. Only `anchors` and the settings that start so are read
    #[arg(long, env = "LAZARETTO_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

#[tokio::main]
async fn main() -> ExitCode {
    run(Arguments::parse()).await.unwrap_or_else(|error| {
        output::complain(&format!("{error:#}"));
        match error {
            _ if error.is::<Misconfigured>() => 2.into(),
            _ if error.is::<Unreachable>() => 3.into(),
            _ => ExitCode::FAILURE,
        }
    })
}

async fn run(Arguments { options, json, config }: Arguments) -> anyhow::Result<ExitCode> {
    let anchors = Location::read(&mut Source::new(config.as_deref(), variables())?, "anchors")?;
    command::run(options, anchors.as_ref().map(AnchorStore::new), json).await
}
