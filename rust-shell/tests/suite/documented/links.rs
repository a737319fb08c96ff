//! Every link leads to a file, and to a heading of it. Links to other sites are not fetched.

use std::collections::BTreeSet;
use std::path::Path;

use crate::support::manual::{Page, files, pages, root};

/// The name that GitHub gives a heading.
fn fragment(heading: &str) -> String {
    let kept = heading.chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

/// `target` is a path from the root, with or without `#heading`.
fn exists(target: &str) -> bool {
    match target.split_once('#') {
        None => root().join(target).exists(),
        Some((path, wanted)) => {
            root().join(path).is_file() && Page::open(path).headings.iter().any(|heading| fragment(heading) == wanted)
        }
    }
}

/// Where the page's links and pictures lead, as paths from the root.
fn targets(page: &Page) -> Vec<String> {
    assert!(!["]: ", "href=", "src="].iter().any(|form| page.prose.contains(form)), "{}: use [text](path)", page.path);
    let links = page.prose.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);
    let from_root = |link: &str| match link.starts_with('#') {
        true => format!("{}{link}", page.path),
        false => Path::new(&page.path).with_file_name(link).display().to_string(),
    };
    links.filter(|link| !link.starts_with("https://")).map(from_root).collect()
}

/// The paths of the manual's pages in any text, such as a comment or an alert's annotation.
fn mentions(text: &str) -> Vec<&str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !"/.#-_".contains(letter));
    let paths = words.filter_map(|word| Some(word[word.find("docs/")?..].trim_end_matches(['.', '#'])));
    paths.filter(|path| path.contains(".md")).collect()
}

#[test]
fn every_link_in_markdown_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        broken.extend(targets(&page).iter().filter(|to| !exists(to)).map(|to| format!("{}: {to}", page.path)));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_page_that_another_file_names_exists() {
    let mut broken = Vec::new();
    for file in files() {
        let bytes = std::fs::read(root().join(&file)).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        broken.extend(mentions(&text).iter().filter(|path| !exists(path)).map(|path| format!("{file}: {path}")));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_lists_every_page() {
    let listed: BTreeSet<_> = targets(&Page::open("docs/README.md")).into_iter().collect();
    let unlisted = |path: &String| path.starts_with("docs/") && path != "docs/README.md" && !listed.contains(path);
    assert_eq!(pages().into_iter().map(|page| page.path).filter(unlisted).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_wrong_path_or_heading_is_noticed() {
    let page = Page::parse("docs/clean.md", "[a](#traits) [b](#trait) ![c](gone.png) [d](../README.md#limits)");
    assert_eq!(targets(&page).iter().map(|to| exists(to)).collect::<Vec<_>>(), [true, false, false, true]);
    assert_eq!(
        mentions("See `../docs/clean.md#traits`, /docs/ or docs/clean.md."),
        ["docs/clean.md#traits", "docs/clean.md"]
    );
}
