//! Checks stored rows, one after the other, for the verifier and for the offline auditor.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::erasure::Stubs;
use crate::format::{self, Event, Shard, Tip};
use crate::{Finding, Kind, tree};

/// What a family asks of its rows.
#[derive(Clone, Deserialize)]
pub struct Rules {
    pub source: String,
    fields: BTreeMap<String, String>,
    required: Vec<String>,
    type_prefixes: Option<Vec<String>>,
}

/// One event as it is stored.
pub struct Row<'r> {
    pub seq: i64,
    pub archived: bool,
    pub archived_through: Option<i64>,
    pub formula_version: i32,
    pub source: &'r str,
    pub tenant: &'r str,
    pub submitter: &'r str,
    pub event_id: Uuid,
    pub received_at: DateTime<Utc>,
    pub previous_hash: &'r str,
    pub event_hash: &'r str,
    pub event_type: Option<&'r str>,
    pub actor: Option<&'r str>,
    pub resource: Option<&'r str>,
    pub occurred_at: DateTime<Utc>,
    pub payload: Option<&'r str>,
    pub oversized: bool,
}

/// Returns the tip that the rows lead to from `cursor`.
pub fn check(rules: &Rules, stubs: &Stubs, shard: &Shard, mut cursor: Tip, rows: &[Row]) -> Result<Tip, Finding> {
    if rows.is_empty() {
        return Err(Kind::MissingSeq.finding(format!("there is no row after seq {}", cursor.seq)));
    }
    for (index, row) in rows.iter().enumerate() {
        row.check_place(shard, &cursor, &rows[index + 1..])
            .and_then(|()| if row.is_stub() { row.check_stub(stubs, shard) } else { row.check_content(rules, shard) })
            .map_err(|(kind, problem)| kind.finding(format!("seq {}, event {}: {problem}", row.seq, row.event_id)))?;
        cursor.seq = row.seq;
        row.event_hash.clone_into(&mut cursor.hash);
    }
    Ok(cursor)
}

type Checked = Result<(), (Kind, String)>;

fn require(holds: bool, kind: Kind, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err((kind, problem.to_owned())) }
}

impl<'r> Row<'r> {
    /// A row that claims to be a stub and still says anything is an event of an unknown formula.
    pub fn is_stub(&self) -> bool {
        self.formula_version == 0
            && (self.submitter, self.payload) == ("", Some("{}"))
            && [self.event_type, self.actor, self.resource] == [None; 3]
            && [self.received_at, self.occurred_at] == [DateTime::UNIX_EPOCH; 2]
    }

    /// The tenant whose tree has it.
    pub fn tree(&self, family: &str) -> &'r str {
        tree::tenant_of(family, self.tenant, self.payload.unwrap_or_default())
    }

    fn check_stub(&self, stubs: &Stubs, shard: &Shard) -> Checked {
        let allowed = stubs.find(self.tenant, shard.epoch, shard.number, self.seq);
        let is_allowed =
            allowed.is_some_and(|stub| stub.previous_hash == self.previous_hash && stub.event_hash == self.event_hash);
        require(is_allowed, Kind::UnsignedErasure, "it is a stub, and no anchor in the store allows that")
    }

    fn check_place(&self, shard: &Shard, before: &Tip, later: &[Row]) -> Checked {
        if let Some(twin) = later.first().filter(|next| next.seq == self.seq) {
            require(twin.archived == self.archived, Kind::ArchiveBoundary, "it is both archived and live")?;
            return Err((Kind::DuplicateSeq, format!("event {} has the same seq", twin.event_id)));
        }
        if self.seq != before.seq + 1 {
            return Err((Kind::MissingSeq, format!("the row before it has seq {}", before.seq)));
        }
        let boundary = self.archived_through.ok_or((Kind::MissingHead, "its shard has no head".to_owned()))?;
        require(self.archived == (self.seq <= boundary), Kind::ArchiveBoundary, "it is on the wrong side")?;

        if self.previous_hash == before.hash {
            return Ok(());
        }
        let kind = if later.iter().any(|row| row.previous_hash == before.hash) {
            Kind::OutOfOrder
        } else if self.seq == 1 {
            Kind::bad_origin(shard.epoch)
        } else {
            Kind::WrongLink
        };
        Err((kind, format!("it links to {}, and not to {}", self.previous_hash, before.hash)))
    }

    fn check_content(&self, rules: &Rules, shard: &Shard) -> Checked {
        require(self.formula_version == format::VERSION, Kind::WrongFormula, "its formula version is unknown")?;
        require(self.source == rules.source, Kind::WrongSource, "its source is not the family's")?;
        require(!self.oversized, Kind::OversizedRow, "its payload is above 4 MiB")?;
        let text = self.payload.unwrap_or_default();
        require(!format::has_unsafe_number(text), Kind::UnsafeNumber, "a number is outside the fence")?;
        let payload =
            format::parse(text).map_err(|_| (Kind::UndecodableRow, "its payload does not parse".to_owned()))?;

        let hash = format::sha256(&shard.envelope(&Event {
            seq: self.seq,
            source: self.source,
            tenant: self.tenant,
            submitter: self.submitter,
            event_id: self.event_id,
            received_at: self.received_at,
            previous_hash: self.previous_hash,
            payload: &payload,
        }));
        if hash != self.event_hash {
            return Err((Kind::WrongHash, format!("it hashes to {hash}, and not to {}", self.event_hash)));
        }

        require(shard.holds(self.event_id), Kind::WrongShard, "its id routes to another shard")?;
        let keeps_rules = payload.as_object().is_some_and(|payload| keeps_rules(rules, payload));
        require(keeps_rules, Kind::OutsideRules, "a key or a type is outside the family's rules")?;
        require(self.agrees_with(&payload), Kind::DerivedMismatch, "a search column disagrees with the payload")
    }

    fn agrees_with(&self, payload: &Value) -> bool {
        let field = |name: &str| payload[name].as_str();
        self.event_type == field("type").or_else(|| field("action"))
            && self.actor == field("actor")
            && self.resource == field("resource")
            && match field("occurred_at") {
                Some(stated) => stated == format::utc(self.occurred_at),
                None => self.occurred_at == self.received_at,
            }
    }
}

fn keeps_rules(rules: &Rules, payload: &Map<String, Value>) -> bool {
    let has_its_kind = |(name, value): (&String, &Value)| match rules.fields.get(name).map(String::as_str) {
        Some("text" | "time") => value.is_string(),
        Some("list") => value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
        Some("object") => value.is_object(),
        _ => false,
    };
    let has_a_known_type = match (&rules.type_prefixes, payload.get("type").and_then(Value::as_str)) {
        (Some(prefixes), Some(name)) => prefixes.iter().any(|prefix| name.starts_with(prefix)),
        _ => true,
    };
    has_a_known_type && payload.iter().all(has_its_kind) && rules.required.iter().all(|name| payload.contains_key(name))
}
