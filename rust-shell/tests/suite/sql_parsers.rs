//! Seeded, mangled input for the parsers in SQL. Each gives a result that holds up, or a SQLSTATE of ours.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use chrono::{DateTime, Datelike, TimeDelta};
use lazaretto_proof::format::{self, canonical, has_unsafe_number};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::chain::rig::Rig;
use crate::support::{Backend, Stack};

/// The examples, and then copies in which a few characters give way to one of the `words`.
fn mangled(examples: &[&str], words: &[&str], count: usize) -> Vec<String> {
    let mut random = StdRng::seed_from_u64(1);
    let mangle = |_| {
        let mut text: Vec<char> = examples.choose(&mut random).unwrap().chars().collect();
        for _ in 0..random.random_range(1..=2) {
            let at = random.random_range(0..=text.len());
            let end = (at + random.random_range(0..=2)).min(text.len());
            text.splice(at..end, words.choose(&mut random).unwrap().chars());
        }
        String::from_iter(text)
    };
    examples.iter().map(ToString::to_string).chain((0..count).map(mangle)).collect()
}

/// Runs PL/pgSQL that makes a `result` of each `input`, and rolls it back. Returns what was accepted, with its result.
async fn accepted(stack: &Stack, statements: &str, inputs: &[String], refusals: &[&str]) -> Vec<(String, String)> {
    let function = format!(
        "create or replace function attempt(input text, out code text, out result text) language plpgsql as $$ begin
            {statements};
            raise sqlstate 'T0000';
        exception when sqlstate 'T0000' then null;
        when others then code := sqlstate; result := sqlerrm;
        end $$"
    );
    stack.sql(&function).await;
    let query = sqlx::query_as("select input, code, result from unnest($1) as input, attempt(input)").bind(inputs);
    let outcomes: Vec<(String, Option<String>, String)> = query.fetch_all(&stack.db).await.unwrap();

    let (refused, accepted): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(|(_, code, _)| code.is_some());
    let mut faults: Vec<_> =
        refused.iter().filter(|(_, code, _)| !refusals.contains(&code.as_ref().unwrap().as_str())).collect();
    faults.sort_by_key(|(_, code, _)| code);
    faults.dedup_by_key(|(_, code, _)| code);
    let faults: Vec<_> =
        faults.iter().map(|(input, code, message)| format!("{input:.200}: {code:?} {message:.200}")).collect();
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(refused.len().min(accepted.len()) >= 10, "both sides occur: {} are accepted", accepted.len());
    accepted.into_iter().map(|(input, _, result)| (input, result)).collect()
}

fn nested(depth: usize) -> String {
    format!("{}1{}", "{\"a\":".repeat(depth), "}".repeat(depth))
}

const JSON_WORDS: [&str; 22] = [
    "",
    "0",
    "9",
    "-",
    ".5",
    "e9",
    "e-330",
    "e308",
    "e999",
    "e131072",
    "0000000000000001",
    "\"",
    "\\u0000",
    "\\ud800",
    "\\uffff",
    "😂",
    "[",
    "null",
    "{}",
    "[[]]",
    "\"a\":1,",
    " ",
];

#[tokio::test]
async fn times_are_read_as_rfc_3339_has_them() {
    let examples = [
        "2026-01-31T09:30:00Z",
        "2024-02-29 23:59:59.9999995+23:59",
        "0001-01-01t00:00:00.5-00:30",
        "9999-12-31T23:59:59.999999z",
    ];
    let words = ["", "0", "1", "2", "9", "00", "13", "24", "59", "60", "-", "+", ":", ".", "Z", " BC", "\n", "٣", "３"];
    let inputs = mangled(&examples, &words, 10_000);
    let parse = "result := chain._utc(chain._parse_time(input)); if result is null then raise sqlstate 'NOTIM'; end if";
    let read = accepted(&Stack::prepare(Backend::Folder).await, parse, &inputs, &["NOTIM"]).await;
    let read: std::collections::HashMap<_, _> = read.into_iter().collect();

    for input in &inputs {
        // Also as psql prints it: the offset's minutes, or their colon, may be missing.
        let expected = DateTime::parse_from_rfc3339(input)
            .or_else(|_| DateTime::parse_from_str(&input.to_uppercase().replace('T', " "), "%Y-%m-%d %H:%M:%S%.f%#z"));
        match (read.get(input).map(|time| DateTime::parse_from_rfc3339(time).unwrap()), expected) {
            (Some(time), Ok(expected)) => {
                // A leap second is the first of the next minute.
                let expected = DateTime::from_timestamp_micros(expected.timestamp_micros()).unwrap();
                assert!((time.to_utc() - expected).abs() <= TimeDelta::microseconds(1), "{input} is read as {time}");
            }
            (Some(time), Err(_)) => assert!(input.contains("24:00:00"), "{input} is read as {time}"),
            (None, _) => {
                let is_plain = |time: DateTime<_>| (2..9999).contains(&time.year()) && !input.contains(":60");
                assert!(!DateTime::parse_from_rfc3339(input).is_ok_and(is_plain), "{input} is refused");
            }
        }
    }
}

#[tokio::test]
async fn any_jsonb_has_a_canonical_form_or_is_refused() {
    let examples = [r#"{"b":[1.50,-2e3,{"é":"\n"}],"a":null}"#, "1.7976931348623157e308", "[4.9e-324,17]"];
    let mut inputs = mangled(&examples, &JSON_WORDS, 4000);
    inputs.push(nested(5000));
    let call = "begin perform input::jsonb; exception when others then raise sqlstate 'NOTJS'; end;
        result := chain.canonical(input::jsonb)";
    for (input, text) in accepted(&Stack::prepare(Backend::Folder).await, call, &inputs, &["NOTJS", "LC007"]).await {
        assert_eq!(text, canonical(&format::parse(&input).unwrap()), "{input}");
    }
}

#[tokio::test]
async fn an_event_is_refused_or_stored_as_the_verifier_will_read_it() {
    let with_data = |data: &str| format!(r#"{{"type":"a","actor":"b","resource":"c","data":{data}}}"#);
    let examples = [
        &with_data(r#"{"amounts":[12.50,-1,900719925474099,0.000001,1e3,7],"note":{"é":"\n"}}"#),
        r#"{"type":"a","actor":"b","resource":"c","occurred_at":"2026-01-31T09:30:00Z","data":null}"#,
        r#"{"event_id":"0194b7e2-5c10-7a3d-8f66-2b9d41c7e0a5","type":"a","actor":"b","resource":"c"}"#,
    ];
    let mut inputs = mangled(&examples, &JSON_WORDS, 4000);
    inputs.extend([31, 32, 5000, 100_000].map(|depth| with_data(&nested(depth))));
    inputs.extend(["1", "\"[]\""].map(|value| with_data(&format!(r#"{{"$serde_json::private::RawValue":{value}}}"#))));
    let log = "result := (chain._stage_texts('audit', 'default', 'test', array[input]))[1];
        select json_build_array(payload::text, chain.canonical(payload)) into result
        from chain.staged where event_id::text = result";

    for (input, result) in accepted(&Stack::prepare(Backend::Folder).await, log, &inputs, &["LC003", "LC004"]).await {
        let [stored, hashed]: [String; 2] = serde_json::from_str(&result).unwrap();
        assert!(!has_unsafe_number(&stored), "{input}");
        // The API and the feed read it as a `Value`.
        let shown: Value = serde_json::from_str(&stored).expect(&input);
        assert_eq!([canonical(&format::parse(&stored).unwrap()), canonical(&shown)], [hashed.as_str(); 2], "{input}");
        assert_eq!(canonical(&shown["data"]), canonical(&format::parse(&input).unwrap()["data"]), "{input}");
    }
}

#[tokio::test]
async fn a_cursor_leads_into_the_history_or_is_refused() {
    let (rig, _workers) = Rig::running().await;
    for number in 0..6 {
        rig.post("/v1/files", format!("file {number}")).await;
    }
    rig.settle().await;
    let reader = "('default', 'test', 'test', false, '{}', null, null)";
    let page: Value = rig.get(&format!("select quarantine._feed_page({reader}, 'start', 100, null)")).await;
    let ids = |page: &Value| page["items"].as_array().unwrap().iter().map(|item| item["id"].to_string()).collect();
    let all: Vec<String> = ids(&page);
    let cursors: Vec<&str> = (0..6).map(|index| page["items"][index]["cursor"].as_str().unwrap()).collect();

    let feed = &format!("result := quarantine._feed_page({reader}, input, 100, null)");
    let mut inputs = mangled(&cursors, &["", "A", "_", "=", "+", "\n", "é", "AAAAAAAAAAAAAAAA"], 1000);
    inputs.extend(["start", "now", "", "NOW"].map(String::from));
    for (input, _) in accepted(&rig, feed, &inputs, &["LZ050"]).await {
        assert!(cursors.contains(&&*input) || ["start", "now"].contains(&&*input), "{input}");
    }

    // The checksum has no secret, so anyone can put a right one on any place.
    let mut random = StdRng::seed_from_u64(1);
    let forge = |_| {
        let mut place = BASE64.decode(cursors.choose(&mut random).unwrap()).unwrap();
        place.truncate(place.len() - 4);
        let at = random.random_range(0..place.len());
        place[at] = *[0, 1, 0x7f, 0x80, 0xff].choose(&mut random).unwrap();
        place.resize(*[21, 33, place.len(), place.len(), 789, 801].choose(&mut random).unwrap(), 0xff);
        BASE64.encode([&place, &Sha256::digest([&place[..], b"default"].concat())[..4]].concat())
    };
    for (input, page) in accepted(&rig, feed, &Vec::from_iter((0..1000).map(forge)), &["LZ050", "LZ051"]).await {
        let rest: Vec<String> = ids(&page.parse().unwrap());
        assert!(rest.len() < all.len() && rest.iter().all(|id| all.contains(id)), "{input}");
    }

    let search = "result := chain._search('files', 'default', '{}', input, 2)";
    let next = rig.sql("select chain._search('files', 'default', '{}', null, 2) ->> 'next'").await;
    accepted(&rig, search, &mangled(&[&next], &["", "0", "9", "00", "_", "-", "g", "\n"], 1000), &["LC007"]).await;
}

/// Changes of one setting each, to values of every kind, and changes that are no object.
async fn changes(stack: &Stack, settings: &str) -> Vec<String> {
    let names = stack.sql(&format!("select string_agg(key, ' ') from jsonb_each({settings})")).await;
    let names: Vec<&str> = names.split(' ').collect();
    let examples = ["10 days", "90 s", "1 mon 2 days", "P1DT2H", "1 day,7 days", "64", "512 KiB", "image/*", "forever"];
    let words = ["", "0", "-", "9999", "99999999999", "e9", ".", " ago", " years ", "M", ",", "{", "\"", "infinity"];
    let mut values: Vec<Value> = mangled(&examples, &words, 250).into_iter().map(Value::from).collect();
    // Compared as intervals, these are ten days.
    values.extend(["-100 years 36010 days", "1000000 years -359999990 days"].map(Value::from));
    values
        .extend(json!([null, true, 0, -1, 1.5, 1e300, {}, [], [null], [["1 day"]], [{}]]).as_array().unwrap().clone());
    let each = names.iter().flat_map(|name| values.iter().map(move |value| json!({*name: value}).to_string()));
    each.chain(["null", "1", "[]", "[1]", "\"lease\"", "{}", r#"{"only_row":true}"#].map(String::from)).collect()
}

/// Whatever is accepted, each duration among the `settings` leads from now to a time in the next thousand years.
async fn durations_stay_usable(call: &str, settings: &str, refusal: &str) {
    let stack = Stack::prepare(Backend::Folder).await;
    let change_and_use = format!(
        "perform {call};
        select count(*) into result
        from jsonb_each({settings}), jsonb_path_query(value, '$[*]') as item, btrim(item::text, '\"') as time
        where case when jsonb_typeof(item) = 'string' and time ~ '^-?(\\d+( year| mon| day|:)|infinity$)' then
            now() + time::interval not between now() and now() + interval '1001 years'
        end"
    );
    for (input, unusable) in accepted(&stack, &change_and_use, &changes(&stack, settings).await, &[refusal]).await {
        assert_eq!(unusable, "0", "{input}");
    }
}

#[tokio::test]
async fn the_files_policy_is_usable_or_refused() {
    let settings = "(select to_jsonb(policy) - 'only_row' from quarantine.policy)";
    durations_stay_usable("quarantine.set_policy(input::jsonb)", settings, "LZ910").await;
}

#[tokio::test]
async fn the_chains_policy_is_usable_or_refused() {
    let settings = "(select to_jsonb(policy) - 'only_row' from chain.policy)";
    durations_stay_usable("chain.set_policy(input::jsonb)", settings, "LC007").await;
}

#[tokio::test]
async fn retention_is_usable_or_refused() {
    let settings = "(select jsonb_build_object(
        'retention_floor', retention_floor, 'archive_after', archive_after, 'purge_after', purge_after
    ) from chain.families where family = 'audit')";
    durations_stay_usable("chain.set_retention('audit', input::jsonb)", settings, "LC007").await;
}

#[tokio::test]
async fn a_tenants_settings_are_changed_or_refused() {
    let stack = Stack::prepare(Backend::Folder).await;
    let settings = "(select to_jsonb(tenants) - 'name' - 'created_at' from quarantine.tenants where name = 'default')";
    let change = "perform quarantine.set_tenant('default', input::jsonb); result := ''";
    accepted(&stack, change, &changes(&stack, settings).await, &["LZ910"]).await;
}

#[tokio::test]
async fn a_size_counts_in_binary_units() {
    let words = ["", "0", "1", "9", ".", "-", "e", "e99999999999", "i", "k", "G", "B", " "];
    let inputs = mangled(&["512 KiB", "0.5MB", "4096", "1000 bytes"], &words, 2000);
    let change = "perform quarantine.set_policy(jsonb_build_object('max_upload_bytes', input));
        select max_upload_bytes into result from quarantine.policy";
    for (input, bytes) in accepted(&Stack::prepare(Backend::Folder).await, change, &inputs, &["LZ910"]).await {
        let number = input.trim_end_matches(|letter: char| letter.is_ascii_alphabetic() || letter == ' ');
        let unit = input[number.len()..].trim().to_lowercase();
        let power = "bkmg".find(unit.chars().next().unwrap_or('b')).unwrap_or_else(|| panic!("{input}"));
        let expected = number.trim().parse::<f64>().unwrap() * 1024f64.powi(power as i32);
        assert_eq!(bytes, expected.round().to_string(), "{input}");
    }
}
