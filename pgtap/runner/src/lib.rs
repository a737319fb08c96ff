//! Runs each pgTAP file as a named test under `cargo test`, in parallel, each in a database of its own.

mod tap;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};

/// A server with a template database that holds pgTAP, the schema under test and its fixtures.
pub struct Server {
    pub psql: PathBuf,
    pub template: String,
    /// A superuser's URL for the database of that name.
    pub url: Box<dyn Fn(&str) -> String + Send + Sync>,
}

/// Runs the `.sql` files below `folders`, named by their path from `root`. `server` is called only by a test that runs.
pub fn main(root: &Path, folders: &[&str], server: fn() -> Arc<Server>) -> ExitCode {
    let mut files: Vec<PathBuf> = folders.iter().flat_map(|folder| sql_files(&root.join(folder))).collect();
    files.sort();
    let trials = files.into_iter().enumerate().map(|(number, file)| {
        let name = file.strip_prefix(root).unwrap_or(&file).with_extension("").display().to_string();
        Trial::test(name, move || Ok(server().run(&format!("pgtap_{number}"), &file)?))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

impl Server {
    /// Runs one file in a fresh database. An SQL error, a failed assertion or a wrong plan is an error.
    pub fn run(&self, database: &str, file: &Path) -> Result<(), String> {
        let create = format!("create database {database} template {} strategy file_copy", self.template);
        self.psql("postgres", "--command", create.as_ref())?;
        let output = self.psql(database, "--file", file.as_ref());
        self.psql("postgres", "--command", format!("drop database {database} with (force)").as_ref())?;
        tap::check(&output?)
    }

    pub fn psql(&self, database: &str, flag: &str, argument: &std::ffi::OsStr) -> Result<String, String> {
        let output = Command::new(&self.psql)
            .args(["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1", flag])
            .arg(argument)
            .arg((self.url)(database))
            .env("PGCLIENTENCODING", "UTF8")
            .output()
            .map_err(|error| format!("cannot run {}: {error}", self.psql.display()))?;
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        if output.status.success() { Ok(printed) } else { Err(printed + &String::from_utf8_lossy(&output.stderr)) }
    }
}

pub fn sql_files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("cannot list {}: {error}", folder.display()));
    let mut files = Vec::new();
    for path in entries.map(|entry| entry.expect("a readable folder entry").path()) {
        if path.is_dir() {
            files.extend(sql_files(&path));
        } else if path.extension() == Some("sql".as_ref()) {
            files.push(path);
        }
    }
    files.sort();
    files
}
