//! Scanning stored files again, beside bare clamd.

use anyhow::Result;
use lazaretto_clamd::Session;

use crate::content::{self, MEDIUM, SMALL};
use crate::load::share;
use crate::measure::Sample;
use crate::report::{Report, Row};
use crate::rig::{Site, scan};

const BARE_CLIENTS: usize = 8;

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    for (name, size, count) in [("4 KiB", SMALL, 3000), ("200 KB", MEDIUM, 600)] {
        let count = site.rig.options.count(count);
        share(&mut [(); 32], count, async |_, _| site.api.upload(&size.to_string(), content::unique(size)).await)
            .await?;
        site.drained().await?;

        // As if a day had passed, and brought new definitions.
        let make_due = format!(
            "update quarantine.rechecks set due_at = now(), definitions_at = definitions_at - interval '1 day'
             where file_id in (select id from quarantine.files where size_bytes = {size})"
        );
        let recheck = async |_| {
            site.sql(&make_due).await?;
            site.until("not exists (select from quarantine.rechecks where due_at < now() + interval '1 hour')").await
        };
        let bare = async |_| {
            let scan = async |session: &mut Session, _| scan(session, &content::unique(size)).await;
            share(&mut site.rig.clamd.sessions(BARE_CLIENTS).await?, count, scan).await
        };
        let [ours, bare] = Sample::in_turns(site, count, recheck, bare).await?.map(|sample| sample.rate("files"));
        report.add(
            Row::new(format!("Rechecks, {name}"), ours).beside(format!("bare clamd, {BARE_CLIENTS} at once"), bare),
        );
    }
    Ok(())
}
