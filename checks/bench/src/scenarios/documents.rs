//! Documents, for which clamd has real work to do and the unpacker has parts to find.

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::Result;
use bytes::Bytes;
use lazaretto_clamd::Session;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::content;
use crate::load::share;
use crate::measure::Sample;
use crate::report::{Figure, Report, Row, Target, Unit};
use crate::rig::{Site, ask};

const CLIENTS: usize = 4;
/// The two sides take turns this often, so that a change in the machine's speed hits both.
const FILES_A_TURN: usize = 100;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let options = &site.rig.options;
    let files = match &options.documents {
        Some(folder) => read_all(folder)?,
        None => (0..options.count(200)).map(letter).collect::<Result<_>>()?,
    };
    site.api.upload_and_wait(content::unique(content::SMALL)).await?;

    let (mut samples, mut times) = ([Sample::default(), Sample::default()], [0.0; 2]);
    for round in 0..options.rounds {
        let folder = format!("documents-{round}");
        for files in files.chunks(FILES_A_TURN) {
            let (count, mut sessions) = (files.len(), site.rig.clamd.sessions(CLIENTS).await?);
            // By itself, clamd flags some harmless files as unread.
            let bare = async |session: &mut Session, at: usize| ask(session, &files[at]).await.map(drop);
            let bare = share(&mut sessions, count, bare);
            let ours = async {
                share(&mut [(); CLIENTS], count, async |_, at| site.api.upload(&folder, files[at].clone()).await)
                    .await?;
                site.drained().await
            };
            let start = site.scanning_time();
            samples[1] += Sample::of(site, count, bare).await?;
            let middle = site.scanning_time();
            samples[0] += Sample::of(site, count, ours).await?;
            times = [times[0] + site.scanning_time() - middle, times[1] + middle - start];
        }
        site.expect_clean_and_chained(&folder, files.len()).await?;
    }

    let row = Row::new(format!("Upload to verdict, folder, {} documents", files.len()), samples[0].rate("files"));
    report.add(row.beside(format!("bare clamd, {CLIENTS} at once"), samples[1].rate("files")));
    let [ours, bare] = times.map(|seconds| Figure::plain(seconds / f64::from(options.rounds), Unit::Seconds));
    let row = Row::new("Processor time of clamd and the unpackers for those documents", ours);
    report.add(row.beside("bare clamd", bare).target(Target::AtMost(1.05)));
    Ok(())
}

fn read_all(folder: &Path) -> Result<Vec<Bytes>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(std::fs::read(entry.path())?.into());
        }
    }
    Ok(files)
}

/// A Word document with up to 2,000 paragraphs, and noise in place of a picture.
fn letter(number: usize) -> Result<Bytes> {
    let paragraph = |line| format!("<w:p><w:r><w:t>Claim {number}, line {line}: all is in order.</w:t></w:r></w:p>");
    let body: String = (0..=number * 37 % 2000).map(paragraph).collect();
    let document = format!(r#"<?xml version="1.0"?><w:document xmlns:w="w"><w:body>{body}</w:body></w:document>"#);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [
        ("[Content_Types].xml", Bytes::from(r#"<?xml version="1.0"?><Types/>"#)),
        ("word/document.xml", document.into()),
        ("word/media/image1.bin", content::unique(content::SMALL * (1 + number % 50))),
    ] {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(&bytes)?;
    }
    Ok(archive.finish()?.into_inner().into())
}
