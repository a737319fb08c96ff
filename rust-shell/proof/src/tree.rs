//! Each tenant's events as an RFC 6962 tree, and the tree over those trees. It is the twin of `functions/chain/trees`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Trees, format};

const OPERATORS: &str = "_operators";

/// In JSON, only lower-case hexadecimal, so that a proof has one spelling.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Hash(pub [u8; 32]);

impl std::str::FromStr for Hash {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = [0; 32];
        let is_hash = hex::decode_to_slice(text, &mut bytes).is_ok() && !text.bytes().any(|it| it.is_ascii_uppercase());
        is_hash.then_some(Self(bytes)).ok_or("a hash is 64 lower-case hexadecimal digits")
    }
}

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Hash> for String {
    fn from(hash: Hash) -> Self {
        hex::encode(hash.0)
    }
}

fn hash(parts: &[&[u8]]) -> Hash {
    Hash(parts.iter().fold(Sha256::new(), Digest::chain_update).finalize().into())
}

fn node(left: Hash, right: Hash) -> Hash {
    hash(&[&[1], &left.0, &right.0])
}

pub fn leaf(epoch: i32, shard: i32, seq: i64, event_hash: Hash) -> Hash {
    hash(&[&[0], &epoch.to_be_bytes(), &shard.to_be_bytes(), &seq.to_be_bytes(), &event_hash.0])
}

fn top_leaf(tenant: &str, size: u64, root: Hash) -> Hash {
    hash(&[&[0], &size.to_be_bytes(), &root.0, tenant.as_bytes()])
}

/// The tenant whose tree has an event. Version 0.1.0 stored the operators' events under the tenant `default`.
pub fn tenant_of<'a>(family: &str, tenant: &'a str, payload: &str) -> &'a str {
    if (family, tenant) != ("files", "default") {
        return tenant;
    }
    let payload = format::parse(payload).unwrap_or_default();
    let is_operators = match payload["type"].as_str().and_then(|name| name.split('.').next()) {
        Some("chain" | "object") => true,
        Some("policy") => payload["resource"] != "policy",
        Some("hold") => payload["data"].get("family").is_some(),
        Some("webhook") => payload["data"]["for_operators"] == true,
        _ => false,
    };
    if is_operators { OPERATORS } else { tenant }
}

/// The root that an audit path leads to, unless it has the wrong length for that leaf of a tree of that size.
pub fn climb(mut hash: Hash, mut index: u64, size: u64, path: &[Hash]) -> Option<Hash> {
    let (mut last, mut path) = (size.checked_sub(1).filter(|last| index <= *last)?, path.iter());
    while last > 0 {
        if index % 2 == 1 {
            hash = node(*path.next()?, hash);
        } else if index < last {
            hash = node(hash, *path.next()?);
        }
        (index, last) = (index / 2, last / 2);
    }
    path.next().is_none().then_some(hash)
}

/// As much of a tree as it takes to add leaves.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tree {
    pub size: u64,
    /// The roots of its complete subtrees, largest first.
    peaks: Vec<Hash>,
    /// Its leaf in the top tree, kept because most trees do not change between two anchors.
    #[serde(skip)]
    top_leaf: Option<Hash>,
}

impl Tree {
    pub fn push(&mut self, mut hash: Hash) {
        for _ in 0..self.size.trailing_ones() {
            hash = self.peaks.pop().map_or(hash, |peak| node(peak, hash));
        }
        self.peaks.push(hash);
        (self.size, self.top_leaf) = (self.size.saturating_add(1), None);
    }

    pub fn root(&self) -> Hash {
        self.peaks.iter().rev().copied().reduce(|right, left| node(left, right)).unwrap_or_else(|| hash(&[]))
    }
}

/// Every tenant's tree.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Forest(BTreeMap<String, Tree>);

impl Forest {
    pub fn push(&mut self, tenant: &str, leaf: Hash) {
        match self.0.get_mut(tenant) {
            Some(tree) => tree.push(leaf),
            None => self.0.entry(tenant.to_owned()).or_default().push(leaf),
        }
    }

    pub fn is_signed_as(&mut self, signed: &Trees) -> bool {
        let mut top = Tree::default();
        for (tenant, tree) in &mut self.0 {
            // Fewer peaks could give the same root, and other roots from the next leaf on.
            if tree.peaks.len() != tree.size.count_ones() as usize {
                return false;
            }
            let leaf = tree.top_leaf.unwrap_or_else(|| top_leaf(tenant, tree.size, tree.root()));
            top.push(*tree.top_leaf.insert(leaf));
        }
        (top.size, top.root()) == (signed.count, signed.root)
    }
}

/// One tenant's tree, with its path in the top tree.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TenantTree {
    pub tenant: String,
    pub size: u64,
    pub root: Hash,
    leaf: u64,
    path: Vec<Hash>,
}

impl TenantTree {
    pub fn is_among(&self, signed: &Trees) -> bool {
        climb(top_leaf(&self.tenant, self.size, self.root), self.leaf, signed.count, &self.path) == Some(signed.root)
    }
}
