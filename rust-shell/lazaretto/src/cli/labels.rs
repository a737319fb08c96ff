//! `--meta`, and `lazaretto files change`.

use anyhow::Result;
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::client::Client;
use super::policy::assignment;
use crate::api::extract::META;
use crate::db::quarantine::files::{File, Metadata};

#[derive(clap::Args)]
pub struct Meta {
    /// A pair of the file's metadata. Give it once for each key
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    meta: Vec<(String, String)>,
}

#[derive(clap::Args)]
pub struct Changes {
    #[arg(long)]
    name: Option<String>,
    /// An empty one takes the file out of its folder
    #[arg(long)]
    folder: Option<String>,
    #[command(flatten)]
    meta: Meta,
}

impl Meta {
    pub fn pairs(&self) -> Metadata {
        self.meta.iter().cloned().collect()
    }

    pub fn query(&self) -> Vec<(String, &str)> {
        self.meta.iter().map(|(key, value)| (format!("{META}{key}"), value.as_str())).collect()
    }
}

impl Changes {
    pub async fn send(self, client: &Client, request: RequestBuilder) -> Result<File> {
        let null_if_empty = |text: String| json!((!text.is_empty()).then_some(text));
        let metadata = self.meta.meta.into_iter().map(|(key, value)| (key, null_if_empty(value)));
        let changes = [
            ("name", self.name.map(Value::from)),
            ("folder", self.folder.map(null_if_empty)),
            ("metadata", Some(metadata.collect())),
        ];
        let changes: Value = changes.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        client.json(request.json(&changes)).await
    }
}
