//! SQL and Rust must agree on every byte that is hashed, with each other and with the manual.

use std::collections::HashMap;

use lazaretto_anchors::Keyring;
use lazaretto_proof::erasure::{Record, Stubs};
use lazaretto_proof::export::Gap;
use lazaretto_proof::format::{self, Event, Shard, ZERO_HASH, canonical, has_unsafe_number, sha256};
use lazaretto_proof::receipt::Receipt;
use lazaretto_proof::rows;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use crate::support::{Backend, Stack};

/// An SQL expression over `value`, for each JSON text.
async fn in_sql(expression: &str, texts: &[String]) -> Vec<String> {
    let query = format!("select ({expression})::text from unnest($1::text[]::jsonb[]) as value");
    let stack = Stack::prepare(Backend::Folder).await;
    let answers = sqlx::query_scalar(AssertSqlSafe(query)).bind(texts).fetch_all(&stack.db).await.unwrap();
    assert_eq!(answers.len(), texts.len());
    answers
}

/// The same cases on every run.
fn seeded<T>(strategy: impl Strategy<Value = T>, count: usize) -> Vec<T> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

fn double() -> impl Strategy<Value = f64> {
    prop_oneof![
        any::<u64>().prop_map(f64::from_bits),
        // Short decimals are the ones that can lie exactly between two doubles.
        (any::<i64>(), 0..19u32, -30..30)
            .prop_map(|(digits, drop, power)| { format!("{}e{power}", digits / 10i64.pow(drop)).parse().unwrap() }),
    ]
    .prop_filter("JSON has no infinity", |double: &f64| double.is_finite())
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        "[ab\u{1}-\u{1f}\"\\\\/\u{7f}é\u{d7ff}\u{e000}\u{fb33}\u{ffff}\u{10000}\u{1f602}\u{10ffff}]{0,4}",
        // Where the order of UTF-16 units parts from that of characters.
        "[\u{e000}\u{ffff}\u{10000}\u{10ffff}]{1,3}",
        "[^\0]{0,6}",
    ]
}

fn object_of(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec((text(), values), 0..7).prop_map(Value::from_iter)
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        double().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 6, |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from), object_of(inner)]
    })
}

async fn assert_all_agree(expression: &str, values: &[Value]) {
    let texts: Vec<String> = values.iter().map(Value::to_string).collect();
    for (value, from_sql) in values.iter().zip(in_sql(expression, &texts).await) {
        assert_eq!(from_sql, canonical(value), "SQL and Rust on {value}");
        assert_eq!(from_sql, serde_json_canonicalizer::to_string(value).unwrap(), "a third opinion on {value}");
    }
}

#[tokio::test]
async fn sql_and_rust_agree_on_generated_json() {
    let values = seeded(object_of(any_json()), 500);
    assert_all_agree("chain.canonical(value)", &values).await;
    // The keys that a batch shares come from a sample of it, which has the value itself or only others.
    let other = json!({"": {"a": 1, "": 2}, "a": 3, "b": 4});
    for others in [0, 1, 13] {
        let batch = format!("array_fill('{other}'::jsonb, array[{others}]) || value");
        assert_all_agree(&format!("(chain._canonical_alike({batch}))[{others} + 1]"), &values).await;
    }
    let lists = seeded((object_of(any_json()), prop::collection::vec(any_json(), 5..30)), 100);
    let lists: Vec<Value> = lists.into_iter().map(|(first, rest)| [vec![first], rest].concat().into()).collect();
    assert_all_agree("chain.canonical(value)", &lists).await;
}

#[tokio::test]
async fn sql_and_rust_agree_on_doubles_of_every_magnitude() {
    let powers_of_two = (0..2047).map(|exponent| exponent << 52);
    let powers_of_ten = (-323..=308).map(|power| format!("1e{power}").parse::<f64>().unwrap().to_bits());
    let edges = powers_of_two.chain(powers_of_ten).flat_map(|bits: u64| [bits.saturating_sub(1), bits, bits + 1]);
    let doubles = edges.map(f64::from_bits).chain([f64::MAX]).chain(seeded(double(), 20_000));
    assert_all_agree("chain.canonical(value)", &doubles.map(Value::from).collect::<Vec<_>>()).await;
}

#[tokio::test]
async fn sql_and_rust_agree_on_the_fence() {
    let spelling = prop_oneof![
        "-?(0|[1-9][0-9]{0,17})(\\.[0-9]{1,18}0{0,3})?(e-[1-9][0-9]{0,2})?",
        "900719925474099[0-4](\\.0)?",
        double().prop_map(|double| json!(double).to_string()),
    ];
    let texts = seeded(spelling.prop_map(|number| format!(r#"{{"\"1e999": [{number}]}}"#)), 5000);
    let stored = in_sql("value", &texts).await;
    let refused = in_sql("chain._unsafe_number(value) is not null", &texts).await;
    for ((text, stored), refused) in texts.iter().zip(&stored).zip(&refused) {
        assert_eq!([has_unsafe_number(text), has_unsafe_number(stored)], [refused == "true"; 2], "{text}");
    }
    assert!((1000..4000).contains(&refused.iter().filter(|refused| *refused == "true").count()), "both sides occur");
}

#[tokio::test]
#[ignore = "needs the RFC 8785 test data: set RFC8785_VECTORS to a folder with input/ and output/"]
async fn the_rfc_8785_vectors_are_reproduced() {
    let folder = std::path::PathBuf::from(std::env::var_os("RFC8785_VECTORS").expect("RFC8785_VECTORS is set"));
    let names: Vec<_> = folder.join("input").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    let read = |side| -> Vec<String> {
        names.iter().map(|name| std::fs::read_to_string(folder.join(side).join(name)).unwrap()).collect()
    };
    let (inputs, outputs) = (read("input"), read("output"));
    assert!(!inputs.is_empty());
    assert_eq!(in_sql("chain.canonical(value)", &inputs).await, outputs);
    assert_eq!(inputs.iter().map(|text| canonical(&serde_json::from_str(text).unwrap())).collect::<Vec<_>>(), outputs);
}

fn frozen_vectors() -> HashMap<&'static str, &'static str> {
    let (_, block) = include_str!("../../../../docs/chain-format.md").split_once("```vectors\n").unwrap();
    block.lines().map_while(|line| line.split_once(" = ")).collect()
}

#[test]
fn rust_reproduces_the_frozen_vectors() {
    let vectors = frozen_vectors();
    let envelope: Value = serde_json::from_str(vectors["envelope"]).unwrap();
    let field = |name: &str| envelope[name].as_str().unwrap();
    let event_id = vectors["event_id"].parse().unwrap();
    let shard = Shard {
        instance: field("instance").parse().unwrap(),
        family: "audit".into(),
        epoch: 1,
        number: (format::route(event_id) % 2) as i32,
        count: 2,
        opened_from: ZERO_HASH.into(),
    };
    let event = Event {
        seq: 1,
        source: field("source"),
        tenant: field("tenant"),
        submitter: field("submitter"),
        event_id,
        received_at: field("received_at").parse().unwrap(),
        previous_hash: &shard.origin().hash,
        payload: &envelope["payload"],
    };
    assert_eq!(format::route(event_id).to_string(), vectors["route"]);
    assert_eq!([shard.origin().hash, sha256(vectors["genesis"])], [vectors["origin_hash"]; 2]);
    assert_eq!(shard.envelope(&event), vectors["envelope"]);
    assert_eq!(sha256(vectors["envelope"]), vectors["event_hash"]);

    let anchor = Keyring::of(vectors["key_id"]).open(vectors["jws"]).unwrap();
    assert_eq!([anchor.text.as_str(), &anchor.hash], [vectors["manifest"], vectors["manifest_hash"]]);
    assert!(anchor.manifest.follows(None));
    assert!(Keyring::of(&vectors["key_id"].to_lowercase()).open(vectors["jws"]).is_err(), "another trust root");
    let (signed, signature) = vectors["jws"].rsplit_once('.').unwrap();
    assert!(Keyring::of(vectors["key_id"]).open(&format!("{signed}.{}{}", &signature[4..8], &signature[4..])).is_err());
}

#[tokio::test]
async fn sql_reproduces_the_frozen_vectors() {
    let (vectors, stack) = (frozen_vectors(), Stack::prepare(Backend::Folder).await);
    let script = format!(
        "create table given as select '{}'::jsonb as e, '{}'::jsonb as m;
        update chain.installation set manifest_version = 1;
        insert into chain.instances (instance_id, family, recovery_token)
        select (m ->> 'instance')::uuid, 'audit', (m ->> 'recovery_token')::uuid from given;
        insert into chain.epochs (instance_id, epoch, family, state, shard_count)
        select instance_id, 1, family, 'active', 2 from chain.instances;
        insert into chain.heads (family, instance_id, epoch, shard, hash)
        select family, instance_id, 1, shard, chain._origin_hash(epochs, shard)
        from chain.epochs, generate_series(0, 1) as shard;

        create table manifest as
        select chain.canonical(chain._manifest(
            instances,
            (select jsonb_agg(jsonb_build_object('seq', seq, 'hash', encode(hash, 'hex')) order by shard)
                from chain.heads),
            (m ->> 'issued_at')::timestamptz
        )) as text from chain.instances, given;

        select chain.log('audit', (e -> 'payload') || jsonb_build_object('event_id', e -> 'event_id')) from given;
        update chain.staged set submitter = e ->> 'submitter', received_at = (e ->> 'received_at')::timestamptz
        from given where family = 'audit';
        select chain.drain('audit', shard) from generate_series(0, 1) as shard",
        vectors["envelope"], vectors["manifest"]
    );
    stack.sql(&script).await;

    let read =
        "select array[chain._route(event_id)::text, encode(previous_hash, 'hex'), encode(event_hash, 'hex'), text]
        from chain.events, manifest";
    let from_sql: Vec<String> = sqlx::query_scalar(read).fetch_one(&stack.db).await.unwrap();
    assert_eq!(from_sql, ["route", "origin_hash", "event_hash", "manifest"].map(|name| vectors[name]));

    stack.sql(&format!(
        "select chain._stage_batch(chain._local_family('audit'), more ->> 'tenant', e ->> 'submitter', array[
            (e -> 'payload') || jsonb_build_object('event_id', more -> 'event_id')
        ]) from given, jsonb_array_elements('{}') as more;
        update chain.staged set received_at = (e ->> 'received_at')::timestamptz from given;
        select chain.drain('audit', 0);
        insert into chain.anchors (
            instance_id, seq, family, epoch, kind, recovery_token, manifest, manifest_hash, remote_key_id, jws, issued_at
        )
        select instance_id, 1, family, 1, 'genesis', recovery_token, m, sha256(convert_to(text, 'UTF8')), '', '', now()
        from chain.instances, given, manifest;
        update chain.instances set anchor_seq = 1;
        update chain.installation set manifest_version = 2;
        select chain._grow_trees(instances) from chain.instances",
        vectors["more_events"]
    )).await;
    let manifest = "select chain.canonical(chain._manifest(instances, tips, '2026-01-31T09:31:00Z'))
        from chain.instances join chain.tree_targets using (instance_id)";
    assert_eq!(stack.sql(manifest).await, vectors["manifest_v2"]);
    let proof = "select jsonb_build_array(
            proof, chain._hashed_json(events) || jsonb_build_object('leaf', 0, 'path', chain._leaf_path(tree_id, 0, 3))
        )
        from chain.events, chain._top_tree(instance_id, 2, 'default') where seq = 1";
    let receipt: Value = vectors["receipt"].parse().unwrap();
    assert_eq!(stack.sql(proof).await.parse::<Value>().unwrap(), json!([receipt["tree"], receipt["events"][0]]));
    let record = format!(
        "select chain._erasure_record(jsonb_populate_record(null::chain.erasures, '{}'), array[events])
        from chain.events where seq = 1",
        vectors["erasure_record"]
    );
    assert_eq!(stack.sql(&record).await, vectors["erasure_record"]);
}

#[test]
fn rust_accepts_the_frozen_receipt_and_stub() {
    let vectors = frozen_vectors();
    let receipt: Receipt = serde_json::from_str(vectors["receipt"]).unwrap();
    let anchor = Keyring::of(vectors["receipt_key_id"]).open(&receipt.anchor).unwrap();
    assert_eq!(anchor.text, vectors["manifest_v2"]);
    assert!(anchor.manifest.follows(Some(&Keyring::of(vectors["key_id"]).open(vectors["jws"]).unwrap())));
    let hashes = [receipt.check(&anchor.manifest).unwrap()[0].leaf, receipt.tree.root];
    assert_eq!(hashes.map(String::from), [vectors["leaf_hash"], vectors["tenant_root"]]);

    let (gap, mut stubs): (Gap, _) = (serde_json::from_str(vectors["stub"]).unwrap(), Stubs::default());
    let rules = serde_json::from_value(json!({"source": "lazaretto", "fields": {}, "required": []})).unwrap();
    let (family, opened_from) = ("audit".into(), format::ZERO_HASH.into());
    let shard = Shard { instance: gap.instance, family, epoch: 1, number: 0, count: 2, opened_from };
    let check = |stubs: &Stubs| rows::check(&rules, stubs, &shard, shard.origin(), &[gap.stub("lazaretto")]).is_ok();
    assert!(!check(&stubs));
    stubs.allow(&Record::open(vectors["erasure_record"], vectors["erasure_sha256"]).unwrap());
    assert!(check(&stubs));
}
