//! Reads the project's Markdown, and runs its shell blocks as they stand there.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{lazaretto, minio};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().find(|folder| folder.join("docs").is_dir()).unwrap().into()
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// A shipped example file, with the test's own addresses and paths. Each text to replace must be there.
pub fn adapted(path: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(read(path), |text, (old, new)| {
        assert!(text.contains(old), "{path} has no `{old}`");
        text.replace(old, new)
    })
}

/// Every file of the project, by its path from the root. Builds and the development stack's data are left out.
pub fn files() -> Vec<String> {
    let root = root();
    let is_ours = |name: &str| name == ".ci" || !(name.starts_with('.') || name == "target" || name == "secrets");
    let walk = walkdir::WalkDir::new(&root).min_depth(1).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| is_ours(&entry.file_name().to_string_lossy())).map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| file.path().strip_prefix(&root).unwrap().display().to_string()).collect()
}

pub fn pages() -> Vec<Page> {
    files().iter().filter(|path| path.ends_with(".md")).map(|path| Page::open(path)).collect()
}

#[derive(Default)]
pub struct Page {
    pub path: String,
    pub headings: Vec<String>,
    /// All that is outside the fenced blocks.
    pub prose: String,
    pub blocks: Vec<Block>,
}

pub struct Block {
    /// The nearest one above it.
    pub heading: String,
    /// What follows the opening fence, such as `sh` or `sh not-run=root`.
    pub label: String,
    pub code: String,
}

impl Page {
    pub fn open(path: &str) -> Self {
        Self::parse(path, &read(path))
    }

    pub fn parse(path: &str, text: &str) -> Self {
        let (mut page, mut lines) = (Self { path: path.into(), ..Self::default() }, text.lines());
        while let Some(line) = lines.next() {
            if let Some((indent, label)) = line.split_once("```").filter(|(before, _)| before.trim().is_empty()) {
                let inside = lines.by_ref().take_while(|line| line.trim() != "```");
                let code = inside.map(|line| line.strip_prefix(indent).unwrap_or(line).to_owned() + "\n").collect();
                let heading = page.headings.last().cloned().unwrap_or_default();
                page.blocks.push(Block { heading, label: label.into(), code });
                continue;
            }
            if line.starts_with('#') {
                page.headings.push(line.trim_start_matches('#').trim().into());
            }
            page.prose.extend([line, "\n"]);
        }
        page
    }

    /// The blocks with this label, joined in their order.
    pub fn code(&self, label: &str) -> String {
        self.blocks.iter().filter(|block| block.label == label).map(|block| &*block.code).collect()
    }

    /// The `sh` blocks under these headings, in one shell.
    pub fn steps(&self, headings: &[&str], folder: &Path) -> Command {
        let step = |heading: &&str| {
            let blocks = self.blocks.iter().filter(|block| block.heading == *heading && block.label == "sh");
            let code: String = blocks.map(|block| &*block.code).collect();
            assert!(!code.is_empty(), "{} has no block to run under `{heading}`", self.path);
            code
        };
        shell(&headings.iter().map(step).collect::<String>(), folder)
    }
}

/// A shell that stops at the first failure, names its line, and then ends its own jobs.
pub fn shell(code: &str, folder: &Path) -> Command {
    let traps = r#"trap 'echo "failed: $BASH_COMMAND" >&2' ERR; trap 'jobs -p | xargs -r kill; wait' EXIT"#;
    let lazaretto = lazaretto();
    let psql = lazaretto_devstack::postgres::program("psql").unwrap();
    let [ours, clients] = [Path::new(lazaretto.get_program()), &psql].map(|file| file.parent().unwrap().display());

    let mut shell = Command::new("timeout");
    shell.args(["280", "bash", "-euo", "pipefail", "-c", &format!("{traps}\n{code}")]).current_dir(folder).env_clear();
    shell.envs(minio::NO_AWS_ACCOUNT);
    shell.env("PATH", format!("{ours}:{clients}:{}", std::env::var("PATH").unwrap()));
    shell
}
