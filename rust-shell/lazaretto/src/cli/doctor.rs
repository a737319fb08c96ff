//! `lazaretto doctor`: what a server or an emitter with this configuration would find.

mod anchors;

use std::os::unix::fs::MetadataExt;
use std::process::ExitCode;

use anyhow::Result;
use lazaretto_clamd::reply::Version;
use lazaretto_clamd::scratch;
use serde::Serialize;
use sqlx::types::Json;

use super::exit;
use super::{Global, output, verdict};
use crate::config::Config;
use crate::db;
use crate::db::Db;
use crate::db::quarantine::scanning::{self, HealthReport};
use crate::db::quarantine::{operator, store as records};
use crate::store::{Marking, Store};
use crate::workers::scan::clamd_pool::ClamdPool;
use crate::workers::scan::unpackers::Unpackers;

#[derive(Serialize, PartialEq, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    Warning,
    Failed,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    level: Level,
    detail: String,
}

#[derive(Default)]
struct Findings {
    all: Vec<Finding>,
    something_is_down: bool,
}

impl Findings {
    fn add(&mut self, check: &'static str, level: Level, detail: impl Into<String>) {
        self.all.push(Finding { check, level, detail: detail.into() });
    }
}

pub async fn run(global: &Global) -> Result<ExitCode> {
    let config = global.config()?;
    let only_emits = config.store().is_err() && config.chain.signing_key().is_ok();
    let role = if only_emits { "emitter" } else { "scanner" };
    config.database(role)?;
    if !only_emits {
        config.store()?;
    }
    let mut findings = Findings::default();
    match db::pool(&config, role).await {
        Ok(db) => {
            findings.add("database", Level::Ok, format!("the schema suits lazaretto {}", crate::VERSION));
            if !only_emits {
                policy(&config, &db, &mut findings).await?;
                store(&config, &db, &mut findings).await?;
                unpacker(&config, &db, &mut findings).await?;
                clamd(&config, &db, &mut findings).await?;
            }
            anchors::check(&config, &mut findings).await;
        }
        Err(error) => {
            findings.something_is_down = exit::code(&error) == 3;
            let rest = "Check `database_url`: the stores and clamd are judged by the database, and were not checked";
            findings.add(
                "database",
                Level::Failed,
                format!("{}. {rest}", crate::db::describe_causes(&error).trim_end_matches('.')),
            );
        }
    }

    if global.json {
        output::json(&findings.all)?;
    } else {
        for Finding { check, level, detail } in &findings.all {
            let level = ["ok", "warning", "FAILED"][*level as usize];
            output::line(&format!("{level:8} {check:9} {detail}"))?;
        }
    }
    let healthy = findings.all.iter().all(|finding| finding.level != Level::Failed);
    Ok(if findings.something_is_down { 3.into() } else { verdict(healthy) })
}

async fn policy(config: &Config, db: &Db, findings: &mut Findings) -> Result<()> {
    match scanning::guard_scanning_off(db, config.may_skip_scans()).await {
        Ok(false) => {}
        Ok(true) => findings.add("policy", Level::Warning, "scanning is off, so uploads are served unscanned"),
        Err(error) => findings.add("policy", Level::Failed, db::describe(&error)),
    }
    if !operator::is_removing(db).await? {
        let fix = "Run `lazaretto reconcile`, and then `lazaretto policy set removing=true`";
        findings.add("policy", Level::Warning, format!("removing is off, as after a restore, so no bytes go. {fix}"));
    }
    Ok(())
}

async fn store(config: &Config, db: &Db, findings: &mut Findings) -> Result<()> {
    let store = Store::open(config.store()?, db.clone(), Marking::Never);
    let marked = records::marker(db).await?.marked;
    let tried = async {
        if marked {
            store.check().await?;
        }
        store.try_writing().await
    };
    match tried.await {
        Ok(false) => {
            let kept = "it takes writes, but Object Lock keeps a deleted file's bytes until their retention ends";
            findings.add("store", Level::Warning, kept);
        }
        Ok(true) if marked => findings.add("store", Level::Ok, "it has this installation's marker, and takes writes"),
        Ok(true) => findings.add("store", Level::Ok, "it takes writes, and the first `lazaretto serve` will mark it"),
        Err(error) => {
            findings.something_is_down = true;
            let fix = "Check `store` and its credentials, and that the volume is mounted";
            findings.add("store", Level::Failed, format!("{error}. {fix}"));
        }
    }
    Ok(())
}

async fn unpacker(config: &Config, db: &Db, findings: &mut Findings) -> Result<()> {
    match Unpackers::new(config).check(scanning::stream_limit(db).await?).await {
        Ok(confinement) => {
            let seen = format!("it is confined by {}", confinement.join(", "));
            if confinement.iter().any(|mechanism| mechanism.starts_with("seccomp")) {
                findings.add("unpacker", Level::Ok, seen);
            } else {
                findings.add("unpacker", Level::Warning, format!("{seen}. Without seccomp it could open a socket"));
            }
        }
        Err(error) => findings.add("unpacker", Level::Failed, error.to_string()),
    }
    Ok(())
}

async fn clamd(config: &Config, db: &Db, findings: &mut Findings) -> Result<()> {
    let probed = ClamdPool::new(config).probe(scanning::limits(db).await?, true).await;
    // The store and the unpacker have findings of their own.
    let report = HealthReport::new(config, true, Some(Vec::new()), probed.as_ref().ok().cloned());
    // Fitness is SQL's to judge. The report is rolled back, so that no worker seems to exist.
    let fitness = scanning::report(&db.dry_run(), "doctor", Json(&report)).await?;

    let seen = match &probed {
        Ok(probed) => {
            let version = &probed.provenance.version;
            let definitions = version.definitions.as_ref().zip(version.definitions_at);
            let definitions = definitions.map_or("no dated definitions".into(), |(number, date)| {
                format!("definitions {number} of {}", date.format("%F"))
            });
            format!("ClamAV {} with {definitions}", version.engine)
        }
        Err(fault) => {
            findings.something_is_down = true;
            format!("{}: {fault}", config.clamd_socket.display())
        }
    };
    match (fitness.problem, fitness.fix) {
        (Some(problem), fix) => {
            findings.add(
                "clamd",
                Level::Failed,
                format!("{}: {seen}. {}", problem.replace('_', " "), fix.unwrap_or_default()),
            );
        }
        _ if fitness.definitions_aging => {
            findings.add("clamd", Level::Warning, format!("{seen}, which are aging. Run freshclam"))
        }
        _ => findings.add("clamd", Level::Ok, format!("{seen} answers every probe rightly")),
    }
    if let Ok(probed) = probed {
        let version = &probed.provenance.version;
        if !version.is_supported() {
            let (engine, supported) = (&version.engine, Version::SUPPORTED.join(" or "));
            let detail =
                format!("ClamAV {engine} is not supported, so every part is scanned twice. Install {supported}");
            findings.add("clamd", Level::Warning, detail);
        }
        // Without definitions, every probe that needs a detection fails, and names a setting that is not at fault.
        if probed.provenance.version.definitions.is_some() {
            probed.failed_probes.into_iter().for_each(|probe| findings.add("probe", Level::Failed, probe));
        }
        // The socket's peer would not tell clamd's user, because systemd may have made the socket.
        let spooled = scratch::spooled_stream(&config.clamd_temporary_folder, &config.clamd_socket, 100).await;
        if matches!(spooled, Ok(Some(file)) if file.uid() == 0) {
            let fix = "Use the clamd.conf that `lazaretto clamd-config` writes, which has `User clamav`";
            findings.add("clamd", Level::Warning, format!("it runs as root, and parses hostile files. {fix}"));
        }
        if probed.provenance.test_signatures {
            findings.add("clamd", Level::Warning, "it has test signatures, which detect nothing real");
        }
    }
    Ok(())
}
