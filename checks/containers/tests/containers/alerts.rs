//! The alert rules. `compose` checks them against a running stack.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::{Run, read, root};

/// What follows each `key:` in the rules.
fn values(key: &str) -> Vec<String> {
    let rules = read("infra/prometheus/alerts.yml");
    rules.lines().filter_map(|line| Some(line.split_once(&format!(" {key}: "))?.1.to_owned())).collect()
}

pub fn metrics() -> BTreeSet<String> {
    let rules = read("infra/prometheus/alerts.yml");
    let words = rules.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with("lazaretto_")).map(str::to_owned).collect()
}

#[test]
fn each_rule_fires_in_its_test() {
    let folder = root().join("infra/prometheus");
    Command::new("promtool").args(["check", "config", "prometheus.yml"]).current_dir(&folder).text();
    Command::new("promtool").args(["test", "rules", "alerts.test.yml"]).current_dir(&folder).text();

    let tests = read("infra/prometheus/alerts.test.yml");
    for alert in values("alert") {
        let expected = [format!("{{labels: '{{alertname=\"{alert}\""), format!("alertname: {alert}\n")];
        assert!(expected.iter().any(|form| tests.contains(form)), "no test expects {alert}");
    }
}

#[test]
fn each_rule_links_to_the_section_that_names_it() {
    let (alerts, links, runbook) = (values("alert"), values("runbook"), read("docs/how-to/runbook.md"));
    assert!(!alerts.is_empty() && alerts.len() == links.len());
    for (alert, link) in alerts.iter().zip(links) {
        let section = runbook.split("\n## ").find(|section| {
            let heading = section.lines().next().unwrap();
            link == format!("docs/how-to/runbook.md#{}", heading.to_lowercase().replace(' ', "-"))
        });
        assert!(section.is_some_and(|text| text.contains(&format!("`{alert}`"))), "{link} does not name {alert}");
    }
}
