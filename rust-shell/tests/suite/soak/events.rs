//! Applications that send each batch of events until it is acknowledged, and some again after that.

use std::time::Duration;

use rand::RngExt;
use serde_json::Value;
use sqlx::postgres::PgPoolOptions;
use uuid::Uuid;

use super::client::{Client, Patience};
use crate::chain::rig::event;

const WAYS: [(&str, Option<&str>); 3] = [
    ("events: HTTP", None),
    ("events: chain.log", Some("select chain.log('audit', event) from jsonb_array_elements($1) as event")),
    ("events: chain.append", Some("select chain.append('audit', $1)")),
];

pub async fn run(mut client: Client<'_>) {
    let options = PgPoolOptions::new().max_connections(1).acquire_timeout(Duration::from_secs(5));
    let db = options.connect_lazy(&client.site.rig.settings["DATABASE_URL"]).unwrap();
    while client.goes_on(50..400).await {
        let count = client.random.random_range(1..8);
        let ids: Vec<_> = (0..count).map(|_| Uuid::from_u128(client.random.random())).collect();
        let with_id = |id: &Uuid| {
            let mut event = event("invoice/77");
            event["event_id"] = id.to_string().into();
            event
        };
        let (batch, patience): (Value, _) = (ids.iter().map(with_id).collect(), Patience::new());

        let way = loop {
            let (way, call) = WAYS[client.luck.random_range(0..WAYS.len())];
            let acknowledged = match call {
                None => client.ask(&[202], |api| api.post("/v1/chain/audit/events").json(&batch)).await.is_some(),
                Some(call) => match sqlx::query(call).bind(&batch).execute(&db).await {
                    Err(error) if !lazaretto::db::is_outage(&error) => panic!("{way} was refused: {error}"),
                    outcome => outcome.is_ok(),
                },
            };
            if acknowledged && client.luck.random_bool(0.8) {
                break way;
            }
            patience.wait().await;
        };
        client.ledger.add(way, count);
        client.ledger.events.borrow_mut().extend(ids);
    }
}
