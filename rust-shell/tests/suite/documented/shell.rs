//! Each shell block of the manual is run by a test, or says why it cannot be, as in "```sh not-run=root". Both kinds
//! go through shellcheck, and have their commands and flags compared with the real command line.

use std::collections::HashMap;
use std::process::Command;

use crate::examples::ON_THE_DEVELOPMENT_STACK;
use crate::support::manual::{Block, Page, pages, read};
use crate::support::{Ran, lazaretto};

/// A block may need root, Docker, the reader's own accounts and hosts, or a disaster; or it builds or tests the source.
const REASONS: [&str; 5] = ["root", "docker", "accounts", "disaster", "build"];
const OTHER_LANGUAGES: [&str; 7] = ["text", "json", "sql", "toml", "html", "python", "vectors"];

/// Pages whose tests run one section at a time, by its heading.
const RUN_BY_HEADING: [(&str, &str); 2] = [
    ("docs/how-to/install.md", include_str!("../hosting/managed.rs")),
    ("docs/how-to/backup.md", include_str!("../hosting/backup.rs")),
];

fn is_accounted_for(page: &Page, block: &Block) -> bool {
    if block.label != "sh" {
        let reason = block.label.strip_prefix("sh not-run=");
        return reason.is_some_and(|reason| REASONS.contains(&reason)) || OTHER_LANGUAGES.contains(&&*block.label);
    }
    let heading = format!("\"{}\"", block.heading);
    ON_THE_DEVELOPMENT_STACK.contains(&&*page.path)
        || RUN_BY_HEADING.iter().any(|(path, test)| *path == page.path && test.contains(&heading))
}

fn shell_code(page: &Page) -> String {
    page.blocks.iter().filter(|block| block.label.starts_with("sh")).map(|block| &*block.code).collect()
}

/// The words after each `lazaretto` that stands where a command does. Compose's service `operator` runs it too.
fn invocations(code: &str) -> Vec<Vec<String>> {
    let code = code.replace("\\\n", " ").replace("$(", "\n");
    let lines = code.lines().map(|line| line.split(" #").next().unwrap());
    let arguments = |command: &str| {
        let words: Vec<String> = command.split_whitespace().map(|word| word.trim_matches(['[', ']']).into()).collect();
        let program = match command.contains("docker compose") {
            true => words.iter().position(|word| word == "operator" || word == "lazaretto")?,
            false => words.iter().position(|word| !word.contains('=') && word != "sudo" && word != "!")?,
        };
        let is_ours = words[program].ends_with("lazaretto") || (program > 0 && words[program] == "operator");
        (is_ours && words.len() > program + 1).then(|| words[program + 1..].to_vec())
    };
    lines.flat_map(|line| line.split(['|', ';', '&', ')'])).filter_map(arguments).collect()
}

/// What `--help` prints, for each command that has been asked about.
#[derive(Default)]
struct CommandLine(HashMap<Vec<String>, Option<String>>);

impl CommandLine {
    fn help(&mut self, command: &[String]) -> Option<String> {
        let ask = || {
            let output = lazaretto().args(command).arg("--help").output().unwrap();
            output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
        };
        self.0.entry(command.to_vec()).or_insert_with(ask).clone()
    }

    /// Whether it has this command, and the command all of these flags.
    fn knows(&mut self, words: &[String]) -> bool {
        let (mut help, mut depth) = (self.help(&[]).unwrap(), 0);
        let is_name = |word: &String| word.starts_with(|letter: char| letter.is_ascii_lowercase());
        while help.contains("\nCommands:\n") && words.get(depth).is_some_and(is_name) {
            depth += 1;
            let Some(deeper) = self.help(&words[..depth]) else { return false };
            help = deeper;
        }
        let options = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
        let flags: Vec<&str> = options.flat_map(|line| line.split([' ', ',']).take(3)).collect();
        words.iter().filter(|word| word.starts_with('-')).all(|flag| flags.contains(&flag.split('=').next().unwrap()))
    }
}

#[test]
fn every_shell_block_is_run_or_says_why_not() {
    let mut unchecked = Vec::new();
    for page in pages() {
        let blocks = page.blocks.iter().filter(|block| !is_accounted_for(&page, block));
        unchecked.extend(blocks.map(|block| format!("{}, {}: ```{}", page.path, block.heading, block.label)));
    }
    assert!(unchecked.is_empty(), "see docs/internals/testing.md#the-manual: {unchecked:#?}");
}

#[tokio::test]
async fn shellcheck_accepts_every_shell_block() {
    let (folder, mut shellcheck) = (tempfile::tempdir().unwrap(), Command::new("shellcheck"));
    // Allowed: sourcing a file, a `$` in single quotes, variables from other pages, and a `cd` that is not checked.
    shellcheck.args(["--shell=bash", "--exclude=SC1091,SC2016,SC2034,SC2153,SC2164"]).current_dir(&folder);
    for page in pages() {
        let name = page.path.replace('/', "_");
        std::fs::write(folder.path().join(&name), shell_code(&page)).unwrap();
        shellcheck.arg(name);
    }
    let ran = Ran::from(shellcheck).await;
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
}

#[test]
fn every_command_flag_and_make_target_exists() {
    let (mut command_line, makefile, mut unknown) = (CommandLine::default(), read("Makefile"), Vec::new());
    // The changelog also names what has been removed.
    for page in pages().iter().filter(|page| page.path != "CHANGELOG.md") {
        let spans = page.prose.split('`').skip(1).step_by(2).map(|span| span.replace('\n', " ") + "\n");
        let code = shell_code(page) + &spans.collect::<String>();
        let commands = invocations(&code).into_iter().filter(|words| !command_line.knows(words));
        unknown.extend(commands.map(|words| format!("{}: lazaretto {}", page.path, words.join(" "))));

        let targets = code.lines().filter_map(|line| line.strip_prefix("make ")?.split(' ').next());
        let targets = targets.filter(|target| !makefile.contains(&format!("\n{target}:")));
        unknown.extend(targets.map(|target| format!("{}: make {target}", page.path)));
    }
    assert!(unknown.is_empty(), "{unknown:#?}");
}

#[test]
fn a_wrong_command_or_flag_and_an_unchecked_block_are_noticed() {
    let code = "id=$(A=b lazaretto upload --wait f | jq -r .id) && sudo lazaretto chain export \\\n -o f --famly f
        docker compose run --rm operator policy sho # --json
        lazaretto chain export -o f --family=files; useradd --system lazaretto";
    let mut command_line = CommandLine::default();
    let known: Vec<bool> = invocations(code).iter().map(|words| command_line.knows(words)).collect();
    assert_eq!(known, [true, false, false, true]);

    let labels = ["sh", "bash", "", "sh not-run=later", "sh not-run=root"];
    let page = Page::parse("new.md", &labels.map(|label| format!("```{label}\nls\n```\n")).concat());
    let accounted: Vec<bool> = page.blocks.iter().map(|block| is_accounted_for(&page, block)).collect();
    assert_eq!(accounted, [false, false, false, false, true]);
}
