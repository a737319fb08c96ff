//! How each fault is done. It waits for work to strike, heals what it broke, and says whether it was seen to hit.

use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use tokio::time::sleep;

use super::ledger::Ledger;
use super::process::{Process, Role};
use super::relay::Link;
use super::site::{LEASE, Site, Store};
use super::within;

/// How long a fault waits for its moment, and then for a sign that it hit.
const AIM: Duration = Duration::from_secs(6);

pub struct Strike<'s> {
    pub site: &'s Site,
    pub ledger: &'s Ledger,
    pub random: StdRng,
}

impl<'s> Strike<'s> {
    /// Hits if a client's request is broken off.
    pub async fn kill_api(&mut self) -> bool {
        let api = self.one(Role::Api);
        let _turn = api.turn.lock().await;
        if !within(AIM, async || api.is_up() && api.in_flight.get() > 0).await {
            return false;
        }
        let before = api.broken_off.get();
        api.signal(Signal::SIGKILL);
        within(Duration::from_secs(1), async || api.broken_off.get() > before).await
    }

    /// Hits if it dies with a claim.
    pub async fn kill_scanner(&mut self) -> bool {
        let Some((scanner, _turn, _)) = self.stop_a_scanner_with_a_claim().await else { return false };
        scanner.signal(Signal::SIGKILL);
        true
    }

    /// Hits if its claim is taken over before it thaws.
    pub async fn freeze_scanner(&mut self) -> bool {
        let Some((scanner, _turn, token)) = self.stop_a_scanner_with_a_claim().await else { return false };
        sleep(LEASE).await;
        let taken_over = format!("select not exists (select from quarantine.files where claim_token = '{token}')");
        let hit = within(5 * AIM, async || self.site.ask(&taken_over).await == Some(true)).await;
        sleep(self.some_time(0..2000)).await;
        scanner.signal(Signal::SIGCONT);
        hit
    }

    async fn stop_a_scanner_with_a_claim(&mut self) -> Option<(&'s Process, tokio::sync::MutexGuard<'s, ()>, String)> {
        // A first attempt, because a fault that chased one file would be that file breaking the scan.
        let claims = format!(
            "select coalesce(array_agg(claimed_by || ' ' || claim_token), '{{}}') from quarantine.files
             where due_at > now() and claim_token is not null and attempts = 1 and (object_key is null or {})",
            self.random.random_bool(0.5)
        );
        let claim_of = async |scanner: &Process, among: Option<&[String]>| {
            let claims = match among {
                Some(claims) => claims.to_vec(),
                None => self.site.ask::<Vec<String>>(&claims).await?,
            };
            let claim = claims.iter().find(|claim| claim.contains(&format!(":{}:", scanner.id())))?;
            Some(claim.rsplit(' ').next()?.to_owned())
        };
        let mut stopped = None;
        within(AIM, async || {
            let claims: Vec<String> = self.site.ask(&claims).await.unwrap_or_default();
            for scanner in self.site.of_role(Role::Scanner) {
                let (Some(_), Ok(turn)) = (claim_of(scanner, Some(&claims)).await, scanner.turn.try_lock()) else {
                    continue;
                };
                scanner.signal(Signal::SIGSTOP);
                // Time for a settle that was already on its way.
                sleep(Duration::from_millis(30)).await;
                stopped = claim_of(scanner, None).await.map(|token| (scanner, turn, token));
                if stopped.is_some() {
                    return true;
                }
                scanner.signal(Signal::SIGCONT);
            }
            false
        })
        .await;
        stopped
    }

    pub async fn kill_at_work(&mut self, role: Role) -> bool {
        let worker = self.one(role);
        let _turn = worker.turn.lock().await;
        let (at_work, id) = (self.until_at_work(worker).await, worker.id());
        worker.signal(Signal::SIGKILL);
        at_work && within(AIM, async || worker.id() != id).await
    }

    /// For longer than a verifier's lease, and than the time between two anchors.
    pub async fn freeze_at_work(&mut self, role: Role) -> bool {
        let worker = self.one(role);
        let _turn = worker.turn.lock().await;
        let at_work = self.until_at_work(worker).await;
        worker.signal(Signal::SIGSTOP);
        sleep(self.some_time(3000..4500)).await;
        let status = std::fs::read_to_string(format!("/proc/{}/status", worker.id())).unwrap_or_default();
        worker.signal(Signal::SIGCONT);
        at_work && status.contains("T (stopped)")
    }

    /// Until a verifier holds a lease, or an anchor is on its way to the store or about to be.
    async fn until_at_work(&self, worker: &Process) -> bool {
        let busy = match worker.role {
            Role::Emitter => {
                "select exists (select from chain.anchors where submitted_at is null)
                    or exists (select from chain.anchors_due(false))"
            }
            _ => "select exists (select from chain.checkpoints where leased_until > now())",
        };
        within(AIM, async || self.site.ask(busy).await == Some(true) && worker.is_up()).await
    }

    /// Hits if a scan's file is left in its temporary folder.
    pub async fn kill_clamd(&mut self) -> bool {
        let mut clamd = self.site.clamd.lock().await;
        let is_scanning = || self.site.spool.path.read_dir().unwrap().next().is_some();
        // As with a scanner, it does not chase one file: a large one is in clamd for most of the time.
        let claimed = "select bool_and(attempts = 1) is true from quarantine.files
            where claim_token is not null and due_at > now()";
        let caught = async || {
            if self.site.ask(claimed).await != Some(true) {
                return false;
            }
            clamd.signal(Signal::SIGSTOP);
            sleep(Duration::from_millis(10)).await;
            clamd.signal(if is_scanning() { Signal::SIGKILL } else { Signal::SIGCONT });
            is_scanning()
        };
        let hit = within(AIM, caught).await;
        if hit {
            clamd.stop();
            sleep(self.some_time(0..1000)).await;
            *clamd = self.site.start_clamd().await;
        }
        hit
    }

    /// All its processes, or one, which makes the server restart the others. Hits if it has to replay its log.
    pub async fn kill_postgres(&mut self, whole: bool) -> bool {
        let mut postgres = self.site.postgres.lock().await;
        let (before, server) = (self.site.crash_recoveries(), postgres.process.id());
        // Stopped, it neither starts nor reaps a child, so each id stays its child's.
        postgres.process.signal(Signal::SIGSTOP);
        let children = std::fs::read_to_string(format!("/proc/{server}/task/{server}/children")).unwrap();
        let children: Vec<_> = children.split_whitespace().map(|id| Pid::from_raw(id.parse().unwrap())).collect();
        if whole {
            children.iter().for_each(|child| _ = kill(*child, Signal::SIGKILL));
            postgres.process.signal(Signal::SIGKILL);
            postgres.process.stop();
            sleep(self.some_time(0..1500)).await;
            *postgres = self.site.start_postgres().await;
        } else {
            let _ = kill(*children.choose(&mut self.random).unwrap(), Signal::SIGKILL);
            postgres.process.signal(Signal::SIGCONT);
        }
        let hit = within(AIM, async || self.site.crash_recoveries() > before).await;
        let is_back = within(Duration::from_secs(120), async || postgres.connect("postgres").await.is_ok()).await;
        assert!(is_back, "PostgreSQL did not come back");
        hit
    }

    pub async fn cut_store(&mut self) -> bool {
        match &mut *self.site.store.lock().await {
            Store::Volume(volume) => {
                *volume = None;
                let hit = self.until_the_store_fails_a_client().await;
                *volume = Some(self.site.mount_volume());
                hit
            }
            Store::Bucket { relay, .. } => {
                relay.link.send_replace(Link::Cut);
                let hit = self.until_the_store_fails_a_client().await;
                relay.link.send_replace(Link::Up);
                hit
            }
        }
    }

    /// Now and then for longer than a scan's deadline.
    pub async fn black_hole_store(&mut self) -> bool {
        let Store::Bucket { relay, .. } = &*self.site.store.lock().await else { unreachable!() };
        let before = relay.swallowed();
        relay.link.send_replace(Link::BlackHole);
        sleep(self.some_time(1000..11_000)).await;
        relay.link.send_replace(Link::Up);
        relay.swallowed() > before
    }

    pub async fn fill_store(&mut self) -> bool {
        let _store = self.site.store.lock().await;
        self.site.disk.fill(self.random.random_range(0..50_000));
        let hit = self.until_the_store_fails_a_client().await;
        self.site.disk.make_room();
        hit
    }

    async fn until_the_store_fails_a_client(&mut self) -> bool {
        let refusals = || self.ledger.counted("setback: store_unavailable");
        let before = refusals();
        let hit = within(AIM, async || refusals() > before).await;
        sleep(self.some_time(0..1500)).await;
        hit
    }

    /// With a little room left, clamd takes a file in and then cannot unpack it. Hits if a scanner turns unfit.
    pub async fn fill_clamd_folder(&mut self) -> bool {
        let _turn = self.site.spool_turn.lock().await;
        self.site.spool.fill(*[0, 64 << 10, 128 << 10].choose(&mut self.random).unwrap());
        let unfit = "select exists (select from quarantine.scanner_status
            where problem = 'probes_failed' and reported_at > now() - interval '1 second')";
        let hit = within(AIM, async || self.site.ask(unfit).await == Some(true)).await;
        sleep(self.some_time(0..2000)).await;
        self.site.spool.make_room();
        hit
    }

    fn one(&mut self, role: Role) -> &'s Process {
        self.site.of_role(role).choose(&mut self.random).unwrap()
    }

    pub fn some_time(&mut self, milliseconds: std::ops::Range<u64>) -> Duration {
        Duration::from_millis(self.random.random_range(milliseconds))
    }
}
