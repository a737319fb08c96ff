//! The command line.

mod chain;
mod client;
mod doctor;
mod download;
mod emit;
mod erase;
mod events;
mod exit;
mod files;
mod holds;
mod import;
mod incidents;
mod keys;
mod labels;
mod output;
mod policy;
mod reconcile;
mod setup;
mod tenants;
mod upload;
mod webhooks;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use lazaretto_anchors::Misconfigured;

use self::exit::verdict;
use crate::config::Config;
use crate::db::Db;
use crate::serve::{self, Role, Server};
use crate::{db, dev, telemetry};

/// Holds uploaded files until a real malware scan passes, and serves only the bytes that were scanned.
#[derive(Parser)]
#[command(name = "lazaretto", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

const EXIT_CODES: &str =
    "Exit codes: 0 success, 1 a bad answer (such as a held file), 2 bad usage or configuration, 3 a service is down.";

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// Print JSON for programs instead of tables
    #[arg(long, global = true)]
    json: bool,
    /// The configuration file, for commands that reach the database
    #[arg(long, global = true, env = "LAZARETTO_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Upload files
    Upload(upload::Options),
    /// List, show, download and decide on files
    Files(files::Options),
    /// Print or follow the feed of events
    Events(events::Options),
    /// Log, search, verify and attest events of the audit chain
    Chain(chain::Options),
    /// Check a receipt or an export against the signed anchors, with no database
    Audit(lazaretto_audit::command::Options),
    /// Run a private PostgreSQL, clamd and server for development
    Dev(dev::Options),
    /// Run the server
    Serve {
        /// Run only these roles [default: all]
        #[arg(long, value_delimiter = ',')]
        role: Vec<Role>,
        /// The address to listen on, in place of the setting `listen`
        #[arg(long)]
        listen: Option<std::net::SocketAddr>,
    },
    /// Sign anchors of the audit chain and write them to their store
    Emit {
        /// Answer /healthz, /readyz and /metrics at this address [default: nowhere]
        #[arg(long)]
        listen: Option<std::net::SocketAddr>,
    },
    /// Install or upgrade the schema
    Migrate(setup::Migrate),
    /// Check the database, the store and clamd, and say how to fix what is wrong
    Doctor,
    /// Write a fit clamd.conf and Lazaretto's signature files
    ClamdConfig(setup::ClamdConfig),
    /// Work with the configuration
    #[command(subcommand)]
    Config(setup::ConfigCommand),
    /// Bring in existing files from a folder or an S3 prefix
    Import(import::Options),
    /// Compare the store with the database
    Reconcile(reconcile::Options),
    /// Manage tenants and the actor tokens that they accept
    #[command(subcommand)]
    Tenants(tenants::Tenants),
    /// Manage API keys
    #[command(subcommand)]
    Keys(keys::Keys),
    /// Show and change limits and windows
    #[command(subcommand)]
    Policy(policy::Policy),
    /// Manage legal holds
    #[command(subcommand)]
    Holds(holds::Holds),
    /// Erase a person, or named files or events, from one tenant
    Erase(erase::Options),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Manage webhook endpoints
    #[command(subcommand)]
    Webhooks(webhooks::Command),
    /// List and resolve breaches of the audit chain
    #[command(subcommand)]
    Incidents(incidents::Command),
}

impl Global {
    fn config(&self) -> Result<Config, Misconfigured> {
        Config::load(self.config.as_deref())
    }

    async fn operator(&self) -> Result<Db> {
        db::pool(&self.config()?, "operator").await
    }
}

#[tokio::main]
pub async fn main() -> ExitCode {
    let Cli { command, global } = Cli::parse();
    match run(command, &global).await {
        Ok(code) => code,
        // Whoever reads our output has seen enough.
        Err(error) if error.downcast_ref().map(std::io::Error::kind) == Some(std::io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            output::complain(&crate::db::describe_causes(&error));
            exit::code(&error).into()
        }
    }
}

async fn run(command: Command, global: &Global) -> Result<ExitCode> {
    match command {
        Command::Upload(options) => return upload::run(options, global).await,
        Command::Files(options) => return files::run(options, global).await,
        Command::Chain(options) => return chain::run(options, global).await,
        Command::Audit(options) => {
            return lazaretto_audit::command::run(options, global.config()?.chain.anchor_store().ok(), global.json)
                .await;
        }
        Command::Erase(options) => return erase::run(options, global).await,
        Command::Doctor => return doctor::run(global).await,
        Command::Reconcile(options) => return reconcile::run(options, global).await,
        Command::Import(options) => return import::run(options, global).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "lazaretto", &mut script);
            std::io::stdout().write_all(&script)?;
        }
        Command::Dev(options) => dev::run(options).await?,
        Command::Serve { role, listen } => {
            let config = global.config()?;
            telemetry::start(&config);
            let shutdown = serve::become_daemon()?;
            let listener = serve::listen(listen.unwrap_or(config.listen)).await?;
            Server::start(&config, &role, listener, shutdown).await?.wait().await?;
        }
        Command::Emit { listen } => emit::run(listen, global).await?,
        Command::Migrate(options) => options.run(global).await?,
        Command::ClamdConfig(options) => options.run(global).await?,
        Command::Config(command) => command.run(global)?,
        Command::Tenants(command) => command.run(global).await?,
        Command::Keys(command) => command.run(global).await?,
        Command::Policy(command) => command.run(global).await?,
        Command::Holds(command) => command.run(global).await?,
        Command::Events(options) => events::run(options, global).await?,
        Command::Webhooks(command) => command.run(global).await?,
        Command::Incidents(command) => command.run(global).await?,
    }
    Ok(ExitCode::SUCCESS)
}
