//! Checks what one tenant is given: a receipt, or its own export. Both need only the pin, and use the store if there
//! is one.

use std::collections::BTreeMap;
use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};
use lazaretto_anchors::{AnchorStore, Keyring, Misconfigured, Unreachable};
use lazaretto_proof::erasure::{Record, Stubs};
use lazaretto_proof::export::Cause;
use lazaretto_proof::receipt::{Event, Hashed, Receipt};
use lazaretto_proof::tenant_export::{End, Gap, Header};
use lazaretto_proof::tree::{self, Tree};
use lazaretto_proof::{Manifest, Signed};

use super::pin::PinnedTree;
use super::{FileEvent, Pin, Report, Subject};

const WITH_STORE: &str = "The pin, and the anchor store, which has each anchor that is shown.";
const WITHOUT_STORE: &str = "The pin, and every key since: without the anchor store, whatever a retired key signs, \
    or the emitter signed and never stored, would pass too.";
const ON_THE_FAMILY: &str = "That the tree has all of the tenant's events, which an audit of the whole family proves.";

pub struct Check<'a> {
    store: Option<&'a AnchorStore>,
    pin: &'a Pin,
    /// The SHA-256 of a file whose events are wanted.
    file: Option<String>,
    report: Report,
}

impl<'a> Check<'a> {
    pub fn new(store: Option<&'a AnchorStore>, pin: &'a Pin, file: Option<String>) -> Self {
        let report = Report {
            family: pin.family.clone(),
            instance: pin.instance,
            file: file.is_some().then(Vec::new),
            relies_on: vec![if store.is_some() { WITH_STORE } else { WITHOUT_STORE }],
            ..Report::default()
        };
        Self { store, pin, file, report }
    }

    pub async fn receipt(mut self, text: &[u8]) -> Result<Report> {
        self.report.subject = Subject::Receipt;
        let outcome = self.check_receipt(text).await;
        self.finish("bad_receipt", outcome.map(|()| None))
    }

    pub async fn export(mut self, export: impl BufRead) -> Result<Report> {
        self.report.subject = Subject::TenantExport;
        self.report.relies_on.push(ON_THE_FAMILY);
        let outcome = self.check_export(export).await;
        self.finish("altered_export", outcome.map(Some))
    }

    fn finish(mut self, kind: &str, outcome: Result<Option<PinnedTree>>) -> Result<Report> {
        let mut pin = self.pin.clone();
        match outcome {
            Err(error) if error.is::<Unreachable>() || error.is::<Misconfigured>() => return Err(error),
            Err(error) => {
                self.report.find(kind, format!("{error:#}"));
                self.report.events_proven = 0;
                self.report.file.iter_mut().flatten().for_each(|event| event.proven = false);
            }
            Ok(tree) => {
                pin.tenants.extend(self.report.tenant.clone().zip(tree));
                self.file.iter().for_each(|sha256| self.report.judge_file(sha256));
            }
        }
        self.report.passed = self.report.findings.is_empty();
        self.report.pin = self.report.passed.then_some(pin);
        Ok(self.report)
    }

    async fn check_receipt(&mut self, text: &[u8]) -> Result<()> {
        let receipt: Receipt = serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text))?;
        let keyring = self.keyring(&receipt.transitions).await?;
        let manifest = self.open(&keyring, &receipt.anchor).await?;
        let hashed = receipt.check(&manifest)?;
        self.describe(&manifest, &receipt.tree.tenant);
        for (event, hashed) in receipt.events.iter().zip(hashed) {
            let event = self.proven(event, hashed);
            self.report.events.push(event);
        }
        Ok(())
    }

    async fn check_export(&mut self, export: impl BufRead) -> Result<PinnedTree> {
        let mut lines =
            export.lines().zip(1u64..).filter(|(line, _)| !line.as_ref().is_ok_and(|it| it.trim().is_empty()));
        let header: Header =
            serde_json::from_str(lines.next().context("it is empty")?.0?.trim_start_matches('\u{feff}'))?;
        // Its key is checked at the end, where the transitions are.
        let manifest = Signed::by_any_key(&header.anchor).context("the anchor")?.manifest;
        ensure!(header.family == manifest.family, "its family is not its anchor's");
        manifest.require_tree(&header.tree)?;
        self.describe(&manifest, &header.tree.tenant);

        let pinned = self.pin.tenants.get(&header.tree.tenant);
        let mut keeps_pinned = pinned.is_none();
        let (mut tree, mut purged, mut erased) = (Tree::default(), BTreeMap::new(), Vec::new());
        let end = loop {
            let cut_short = || Misconfigured("the export is cut short: its last line is missing. Export again".into());
            let (line, number) = lines.next().ok_or_else(cut_short)?;
            let line = super::readable(line, number)?;
            if let Ok(event @ Event { leaf: None, path: None, .. }) = serde_json::from_str(&line) {
                let hashed = event.check(&manifest, &header.tree).with_context(|| format!("line {number}"))?;
                tree.push(hashed.leaf);
                self.proven(&event, hashed);
            } else if let Ok(gap) = serde_json::from_str::<Gap>(&line) {
                tree.push(tree::leaf(gap.epoch, gap.shard, gap.seq, gap.event_hash));
                if gap.gone == Cause::Erased {
                    erased.push(gap);
                } else {
                    let last = purged.entry((gap.epoch, gap.shard)).or_insert(gap.seq);
                    *last = gap.seq.max(*last);
                    self.report.events_purged += 1;
                }
            } else {
                break serde_json::from_str::<End>(&line).ok().with_context(|| format!("line {number} is no event"))?;
            }
            keeps_pinned |= pinned.is_some_and(|pinned| pinned.size == tree.size && pinned.root == tree.root());
        };
        ensure!(lines.next().is_none(), "it goes on after its last line");
        let (found, signed) = (tree.size, header.tree.size);
        ensure!([found, end.events] == [signed; 2], "it has {found} events, and its anchor signs {signed}");
        ensure!(tree.root() == header.tree.root, "its events do not give the root that is signed");
        ensure!(keeps_pinned, "it does not begin with the events that the last audit saw");

        let keyring = self.keyring(&end.transitions).await?;
        self.open(&keyring, &header.anchor).await?;
        let stored = match self.store {
            Some(store) => keyring.newest(store).await?.remove(&self.pin.instance),
            None => None,
        };
        let newest = self.pin.seen.keys().copied().chain(stored).fold(manifest.seq, i64::max);
        self.report.anchors_newer = newest - manifest.seq;
        self.check_purged(&keyring, &end, purged).await?;
        self.check_erased(&keyring, &end, &header.tree.tenant, erased).await?;
        Ok(PinnedTree { size: tree.size, root: tree.root() })
    }

    async fn check_purged(&mut self, keyring: &Keyring, end: &End, purged: BTreeMap<(i32, i32), i64>) -> Result<()> {
        let purge = match &end.purge {
            Some(jws) => Some(self.open(keyring, jws).await?),
            None => None,
        };
        for ((epoch, shard), seq) in purged {
            let purge = purge.as_ref().filter(|purge| seq <= purge.purges_through(epoch, shard));
            let purge = purge.with_context(|| format!("no anchor allows the purge of seq {seq} in shard {shard}"))?;
            self.report.purged_existed_by = Some(purge.issued_at);
        }
        Ok(())
    }

    async fn check_erased(&mut self, keyring: &Keyring, end: &End, tenant: &str, erased: Vec<Gap>) -> Result<()> {
        let mut stubs = Stubs::default();
        for erasure in &end.erasures {
            let manifest = self.open(keyring, &erasure.anchor).await?;
            let record = manifest.erasure_sha256.as_ref().and_then(|digest| Record::open(&erasure.record, digest));
            let record = record.context("the record of an erasure is not the one that was signed")?;
            stubs.allow(&record);
            self.report.note_erasure(record, manifest.issued_at);
        }
        for Gap { epoch, shard, seq, event_hash, .. } in erased {
            if stubs.find(tenant, epoch, shard, seq).is_none_or(|stub| stub.event_hash != String::from(event_hash)) {
                bail!("no anchor allows the erasure of seq {seq} in shard {shard}");
            }
            self.report.events_erased += 1;
        }
        Ok(())
    }

    async fn keyring(&self, transitions: &[String]) -> Result<Keyring> {
        let shown = Keyring::from_transitions(&self.pin.first_key, transitions).context("a key transition")?;
        Ok(match self.store {
            Some(store) => Keyring::load(store, &self.pin.first_key).await?,
            None => shown,
        })
    }

    async fn open(&self, keyring: &Keyring, jws: &str) -> Result<Manifest> {
        let Signed { manifest, hash, .. } = keyring.open(jws).context("the anchor")?;
        let Manifest { instance, family, seq, .. } = &manifest;
        let is_pinned_chain = (*instance, family) == (self.pin.instance, &self.pin.family);
        ensure!(is_pinned_chain, "it is of the family {family} and the instance {instance}, and the pin is not");
        ensure!(self.pin.seen.get(seq).is_none_or(|seen| *seen == hash), "anchor {seq} is not the one that is pinned");
        if let Some(store) = self.store {
            let stored = keyring.anchor_at(store, *instance, family, *seq).await?;
            ensure!(stored.is_some_and(|stored| stored.hash == hash), "the store does not have its anchor {seq}");
        }
        Ok(manifest)
    }

    fn describe(&mut self, manifest: &Manifest, tenant: &str) {
        let report = &mut self.report;
        (report.tenant, report.anchor_seq) = (Some(tenant.to_owned()), manifest.seq);
        (report.exported_at, report.anchored_at) = (manifest.issued_at, Some(manifest.issued_at));
    }

    /// Counts an event, and keeps it if it is about the file in hand.
    fn proven(&mut self, &Event { epoch, shard, seq, .. }: &Event, hashed: Hashed) -> FileEvent {
        let (instance, tenant) = (self.pin.instance, self.report.tenant.clone().unwrap_or_default());
        let Hashed { received_at, payload, .. } = hashed;
        let event = FileEvent { instance, received_at, tenant, epoch, shard, seq, proven: true, payload };
        self.report.events_proven += 1;
        if let (Some(sha256), Some(found)) = (&self.file, &mut self.report.file)
            && event.payload["data"]["sha256"] == *sha256
        {
            found.push(event.clone());
        }
        event
    }
}
