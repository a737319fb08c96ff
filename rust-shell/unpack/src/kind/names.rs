//! The names by which an allow list or a deny list can mean a type.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::markup::{DIALECTS, XML};

/// Each line holds the names of one type, and after a `<` the wider types that include it.
const TABLES: [&str; 2] = [include_str!("table/tika.txt"), include_str!("table/more.txt")];

/// For each name, all names on the lines that have it before their `<`. Every scan looks some up.
static RELATED: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut related = HashMap::<_, Vec<_>>::new();
    for line in TABLES.iter().flat_map(|table| table.lines()).filter(|line| !line.starts_with('#')) {
        for name in line.split(' ').take_while(|word| *word != "<") {
            related.entry(name).or_default().extend(line.split(' ').filter(|word| *word != "<"));
        }
    }
    related
});

/// `media_type` itself, then its aliases, and its parents with theirs.
pub fn names(media_type: &str) -> Vec<String> {
    let mut names = vec![media_type];
    let mut next = 0;
    while let Some(&name) = names.get(next) {
        for other in RELATED.get(name).into_iter().flatten().copied().chain(is_data_xml(name).then_some(XML)) {
            if !names.contains(&other) {
                names.push(other);
            }
        }
        next += 1;
    }
    names.into_iter().map(String::from).collect()
}

/// SVG, XHTML and style sheets run in a browser, and some ZIP formats have `+xml` in their name.
fn is_data_xml(name: &str) -> bool {
    name != "application/xslt+xml" && DIALECTS.iter().any(|dialect| dialect.media_type() == name)
}
