//! Runs the shell blocks of a page of the manual, as they stand there.

use std::path::Path;
use std::process::Command;

use crate::support::{lazaretto, minio};

pub struct Page(pub &'static str);

impl Page {
    /// The blocks under these headings, in one shell that stops at the first failure and then ends its own jobs.
    pub fn shell(&self, headings: &[&str], folder: &Path) -> Command {
        let blocks: String = headings.iter().map(|heading| self.block(heading)).collect();
        let script = format!("trap 'jobs -p | xargs -r kill; wait' EXIT\n{blocks}");
        let lazaretto = lazaretto();
        let psql = lazaretto::local::postgres::program("psql").unwrap();
        let [ours, clients] = [Path::new(lazaretto.get_program()), &psql].map(|file| file.parent().unwrap().display());

        let mut shell = Command::new("timeout");
        shell.args(["280", "bash", "-euo", "pipefail", "-c", &script]).current_dir(folder).env_clear();
        shell.envs(minio::NO_AWS_ACCOUNT);
        shell.env("PATH", format!("{ours}:{clients}:{}", std::env::var("PATH").unwrap()));
        shell
    }

    pub fn block(&self, heading: &str) -> &'static str {
        let (_, rest) = self.0.split_once(&format!("# {heading}\n")).unwrap_or_else(|| panic!("no `{heading}`"));
        let section = rest.split("\n##").next().unwrap();
        let blocks: Vec<&str> = section.split("```").filter_map(|block| block.strip_prefix("sh\n")).collect();
        assert_eq!(blocks.len(), 1, "`{heading}` has one shell block");
        blocks[0]
    }
}
