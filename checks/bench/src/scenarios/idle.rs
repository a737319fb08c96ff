//! CPU time with no work, and what a quiet tenant's readers cost while another tenant is busy.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::feed::Receiver;
use crate::content::{self, SMALL};
use crate::load::share_while;
use crate::measure::Sample;
use crate::report::{Figure, Report, Row};
use crate::rig::{Api, Site};

const LONG_POLLS: usize = 500;
const ENDPOINTS: usize = 100;
const BETWEEN_UPLOADS: Duration = Duration::from_millis(100);

pub async fn run(site: &Site<'_>, report: &Report) -> Result<()> {
    let span = site.rig.options.seconds(10.0);
    let nothing = async {
        tokio::time::sleep(2 * span).await;
        Ok(())
    };
    let [postgres, server] = Sample::of(site, 1, nothing).await?.cpu_shares();
    report.add(Row::new("With no work: PostgreSQL", postgres));
    report.add(Row::new("With no work: the server and the emitter", server));

    site.sql("select quarantine.create_tenant('quiet')").await?;
    let key = sqlx::query_scalar("select secret from quarantine.create_key('quiet', 'bench', '{read}')");
    let quiet = Api::new(site.api.url.clone(), key.fetch_one(&site.db).await?)?;
    trickle(site, span / 4).await?;
    let alone = trickle(site, span).await?;

    let beside = |readers: String, [postgres, _]: [Figure; 2]| {
        let work = format!("PostgreSQL at 10 uploads a second, with {readers} of another tenant");
        report.add(Row::new(work, postgres).beside("with no readers", alone[0]));
    };
    tokio::select! {
        Err(error) = long_polls(&quiet) => return Err(error),
        shares = trickle(site, span) => beside(format!("{LONG_POLLS} long polls"), shares?),
    }
    let receiver = Receiver::start().await?;
    site.sql(&format!(
        "select quarantine.add_webhook('{}', 'quiet') from generate_series(1, {ENDPOINTS})",
        receiver.url
    ))
    .await?;
    beside(format!("{ENDPOINTS} webhooks"), trickle(site, span).await?);
    ensure!(receiver.received() == 0, "a tenant heard of another's files");
    Ok(())
}

async fn trickle(site: &Site<'_>, span: Duration) -> Result<[Figure; 2]> {
    let uploads = async {
        let (started, mut pace) = (Instant::now(), tokio::time::interval(BETWEEN_UPLOADS));
        while started.elapsed() < span {
            pace.tick().await;
            site.api.upload("trickle", content::unique(SMALL)).await?;
        }
        Ok(())
    };
    Ok(Sample::of(site, 1, uploads).await?.cpu_shares())
}

async fn long_polls(quiet: &Api) -> Result<Infallible> {
    let poll = async |_: &mut (), _| {
        let page = quiet.get("/v1/events?after=now&wait=60").await?;
        ensure!(page["items"][0].is_null(), "a tenant heard of another's files");
        Ok(())
    };
    share_while(&mut [(); LONG_POLLS], |_| true, poll).await?;
    bail!("the long polls ended")
}
