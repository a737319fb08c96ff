//! Clients that download and decide on any file, whatever its state.

use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;
use reqwest::Method;
use serde_json::json;

use super::client::{Client, Heard, code};
use super::content::Kind;
use super::ledger::File;
use super::site::TENANTS;
use crate::support::api::Api;

const DECISIONS: [(&str, &str); 5] = [
    ("/accept", "file.accepted"),
    ("/reject", "file.rejected"),
    ("/scan-override", "file.scan_overridden"),
    ("/rescan", "file.scan_requeued"),
    ("", "file.deleted"),
];

pub async fn run(mut client: Client<'_>) {
    let supervisors = TENANTS.map(|tenant| client.site.rig.issuer.token(tenant, "supervisor").unwrap());
    while client.goes_on(50..250).await {
        // Mostly a recent one, so that the clients get in each other's way.
        let reach = if client.random.random_bool(0.7) { 12 } else { usize::MAX };
        let file = {
            let files = client.ledger.files.borrow();
            files[files.len().saturating_sub(reach)..].choose(&mut client.luck).cloned()
        };
        let Some(file) = file else { continue };
        client.tenant = file.tenant;

        if client.random.random_bool(0.5) {
            let releasing = file.content.kind != Kind::Clean && client.luck.random_bool(0.3);
            // Few deletions, so that most files are left for the checks.
            let choices = if client.random.random_bool(0.3) { &DECISIONS[..] } else { &DECISIONS[..4] };
            let decision = *choices.choose(&mut client.random).unwrap();
            decide(&mut client, &file, &supervisors[file.tenant], if releasing { DECISIONS[2] } else { decision })
                .await;
        }
        let size = file.content.size();
        let start = client.luck.random_range(0..size);
        let range = start..client.luck.random_range(start..size) + 1;
        let range = client.random.random_bool(0.4).then_some(range);
        download(&mut client, &file, range).await;
    }
}

/// Judges every byte that arrives, also of a download that breaks off. Whether all of it came.
pub async fn download(client: &mut Client<'_>, file: &File, range: Option<Range<usize>>) -> bool {
    let (ledger, id, was_deleted) = (client.ledger, &file.id, file.deleted.get());
    client.tenant = file.tenant;
    let request = |api: &Api| {
        let header = range.iter().map(|range| format!("bytes={}-{}", range.start, range.end - 1));
        header.fold(api.get(&format!("/v1/files/{id}/content")), |request, range| request.header("range", range))
    };
    let served = if range.is_some() { 206 } else { 200 };
    let Some(Heard { answer, whole }) = client.hear(&[served, 409, 410], request).await else { return false };
    if answer.status != served {
        ledger.count(format!("download refused: {}", code(&answer)));
        return false;
    }

    file.downloads.update(|count| count + 1);
    ledger.count(if range.is_some() { "download: range" } else { "download: whole" });
    match file.content.kind {
        _ if was_deleted => ledger.violation(format!("{id} was served after its deletion")),
        Kind::Clean => {}
        Kind::Encrypted if file.override_sent.get() => ledger.count("download: overridden"),
        _ => ledger.violation(format!("{id} was served, and should have been held")),
    }
    let sent = file.content.bytes().slice(range.unwrap_or(0..file.content.size()));
    if !sent.starts_with(&answer.body) || (whole && answer.body.len() != sent.len()) {
        ledger.violation(format!("{id} was served with other bytes than were sent"));
    }
    whole
}

async fn decide(client: &mut Client<'_>, file: &File, supervisor: &str, (action, event): (&str, &'static str)) {
    let path = format!("/v1/files/{}{action}", file.id);
    file.override_sent.update(|sent| sent || event == "file.scan_overridden");
    file.delete_sent.update(|sent| sent || event == "file.deleted");
    let request = |api: &Api| match (api.acting_as(supervisor), event) {
        (api, "file.deleted") => api.request(Method::DELETE, &path),
        (api, "file.scan_overridden") => api.post(&path).json(&json!({"reason": "opened on another machine"})),
        (api, _) => api.post(&path),
    };
    let Some(answer) = client.ask(&[200, 204, 409, 410], request).await else { return };
    match answer.status {
        200 => file.decisions.borrow_mut().push((event, answer.json(200)["revision"].as_i64().unwrap())),
        204 => file.deleted.set(true),
        _ => return,
    }
    client.ledger.count(format!("decision: {event}"));
}
