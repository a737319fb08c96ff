//! The one record that an auditor must keep out of the audited party's reach.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use lazaretto_anchors::{AnchorStore, Keyring, Seen, Trail};
use lazaretto_proof::tree::{Forest, Hash};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub family: String,
    pub instance: Uuid,
    pub genesis_hash: String,
    pub first_key: String,
    /// Where the last audit ended, and the closures, erasures and the purge that it passed on its way.
    #[serde(default)]
    pub seen: Seen,
    /// The trees at the last of those anchors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trees: Option<Forest>,
    /// Where the last audit of each tenant's own export ended.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tenants: BTreeMap<String, PinnedTree>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PinnedTree {
    pub size: u64,
    pub root: Hash,
}

impl Pin {
    /// A pin for the store's one instance that has no successor.
    pub async fn of_newest(store: &AnchorStore, first_key: &str, family: &str) -> Result<Self> {
        let keyring = Keyring::load(store, first_key).await?;
        let instances = Trail::instances(store, &keyring, family).await?;
        let all: Vec<_> = instances.into_iter().filter_map(|(_, genesis)| genesis).collect();
        let is_succeeded = |instance| all.iter().any(|other| other.manifest.succeeds(instance));
        match all.iter().filter(|genesis| !is_succeeded(genesis.manifest.instance)).collect::<Vec<_>>()[..] {
            [genesis] => Ok(Self {
                family: family.to_owned(),
                instance: genesis.manifest.instance,
                genesis_hash: genesis.hash.clone(),
                first_key: first_key.to_owned(),
                seen: Seen::new(),
                trees: None,
                tenants: BTreeMap::new(),
            }),
            [] => bail!("the store has no genesis of the family {family} under that key"),
            _ => bail!("the store has several instances of the family {family}, and none succeeds the others"),
        }
    }
}
