//! What the clients sent and were told. The checks hold the installation to this, and not to its own word.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use uuid::Uuid;

use super::content::Content;

/// A run that has not done each of these has not shown what it claims to.
const WORK: [&str; 20] = [
    "upload: plain",
    "upload: tus",
    "upload: replayed",
    "upload: clean",
    "upload: infected malware_detected",
    "upload: skipped encrypted",
    "download: whole",
    "download: range",
    "download: overridden",
    "download refused: file_not_ready",
    "download refused: file_blocked",
    "download refused: file_deleted",
    "decision: file.accepted",
    "decision: file.rejected",
    "decision: file.scan_overridden",
    "decision: file.scan_requeued",
    "decision: file.deleted",
    "events: HTTP",
    "events: chain.log",
    "events: chain.append",
];

#[derive(Default)]
pub struct Ledger {
    pub files: RefCell<Vec<Rc<File>>>,
    pub events: RefCell<Vec<Uuid>>,
    pub violations: RefCell<Vec<String>>,
    counts: RefCell<BTreeMap<String, usize>>,
}

/// An acknowledged upload.
pub struct File {
    pub id: String,
    pub tenant: usize,
    pub content: Content,
    /// A request that went unanswered may have been carried out all the same.
    pub override_sent: Cell<bool>,
    pub delete_sent: Cell<bool>,
    pub deleted: Cell<bool>,
    pub downloads: Cell<usize>,
    /// The event and the revision of each acknowledged decision.
    pub decisions: RefCell<Vec<(&'static str, i64)>>,
}

impl Ledger {
    pub fn acknowledge(&self, id: &str, tenant: usize, content: Content) -> Rc<File> {
        self.count(format!("upload: {}", content.kind.outcome()));
        let file = Rc::new(File {
            tenant,
            id: id.to_owned(),
            content,
            override_sent: Cell::default(),
            delete_sent: Cell::default(),
            deleted: Cell::default(),
            downloads: Cell::default(),
            decisions: RefCell::default(),
        });
        self.files.borrow_mut().push(file.clone());
        file
    }

    pub fn violation(&self, what: String) {
        self.violations.borrow_mut().push(format!("{} {what}", chrono::Utc::now().format("%T%.3f")));
    }

    pub fn count(&self, what: impl Into<String>) {
        self.add(what, 1);
    }

    pub fn add(&self, what: impl Into<String>, amount: usize) {
        *self.counts.borrow_mut().entry(what.into()).or_default() += amount;
    }

    pub fn counted(&self, what: &str) -> usize {
        self.counts.borrow().get(what).copied().unwrap_or(0)
    }

    pub fn work_not_done(&self) -> Vec<&'static str> {
        WORK.into_iter().filter(|work| self.counted(work) == 0).collect()
    }
}

impl fmt::Display for Ledger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.counts.borrow().iter().try_for_each(|(what, count)| writeln!(out, "{count:>7}  {what}"))
    }
}
