//! The SQL files inside the binary, in the order in which they are applied.

use include_dir::{Dir, DirEntry, include_dir};

static MIGRATIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/migrations");
static FUNCTIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/functions");
static SQL: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/sql");

pub struct Script {
    pub path: String,
    pub text: String,
}

pub fn roles(prefix: &str) -> Vec<Script> {
    with_prefix(scripts(&SQL, "sql", "roles.sql"), prefix)
}

pub fn migrations(schema: &str) -> Result<Vec<refinery_core::Migration>, refinery_core::Error> {
    let parse = |script: &Script| {
        let name = script.path.rsplit('/').next().unwrap_or_default().trim_end_matches(".sql");
        refinery_core::Migration::unapplied(name, &script.text)
    };
    let mut migrations = scripts(&MIGRATIONS, "migrations", schema).iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    migrations.sort();
    Ok(migrations)
}

/// Everything that is made equal to its file at each migration.
pub fn definitions(schemas: &[&str], prefix: &str) -> Vec<Script> {
    let mut all = scripts(&SQL, "sql", "sync/before.sql");
    for schema in schemas {
        all.extend(scripts(&FUNCTIONS, "functions", schema));
        all.extend(scripts(&SQL, "sql", &format!("{schema}/views")));
        all.extend(scripts(&SQL, "sql", &format!("{schema}/messages.sql")));
    }
    all.extend(scripts(&SQL, "sql", "sync/triggers.sql"));
    for schema in schemas {
        all.extend(scripts(&SQL, "sql", &format!("{schema}/triggers.sql")));
    }
    all.extend(scripts(&SQL, "sql", "sync/after.sql"));
    for schema in schemas {
        all.extend(with_prefix(scripts(&SQL, "sql", &format!("{schema}/grants.sql")), prefix));
    }
    all
}

fn with_prefix(scripts: Vec<Script>, prefix: &str) -> Vec<Script> {
    let rename = |script: Script| Script { text: script.text.replace("lazaretto_", &format!("{prefix}_")), ..script };
    scripts.into_iter().map(rename).collect()
}

/// The file at `path`, or all files below it, by name.
fn scripts(root: &'static Dir, root_name: &str, path: &str) -> Vec<Script> {
    let mut found = Vec::new();
    let mut pending: Vec<&DirEntry> = root.get_entry(path).into_iter().collect();
    while let Some(entry) = pending.pop() {
        match entry {
            DirEntry::Dir(folder) => pending.extend(folder.entries()),
            DirEntry::File(file) if file.path().extension() == Some("sql".as_ref()) => found.push(Script {
                path: format!("{root_name}/{}", file.path().display()),
                text: String::from_utf8_lossy(file.contents()).into_owned(),
            }),
            DirEntry::File(_) => {}
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found
}
