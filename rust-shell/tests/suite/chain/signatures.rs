//! Our JOSE against other people's.

use std::process::Command;

use lazaretto_proof::signed::{thumbprint, verify};
use serde_json::Value;

use super::rig::Rig;
use crate::support::Ran;

async fn in_jwcrypto(signed: &[&str]) -> Ran {
    let mut python = Command::new(std::env::home_dir().unwrap().join(".local/share/lazaretto/python/bin/python"));
    python.args(["-c", include_str!("jose.py")]).args(signed);
    Ran::from(python).await
}

#[tokio::test]
async fn another_library_verifies_our_anchors_and_transitions() {
    let (rig, _workers) = Rig::running().await;
    let (old, anchor) = (rig.signing_key(), rig.newest_anchor("audit").await);
    let new = rig.run("chain rotate-key new.pem --json").await.json();
    let transition = rig.path(format!("anchors/keys/{}/{}", old.id(), new["key_id"].as_str().unwrap()));
    let transition = std::fs::read_to_string(transition).unwrap();

    assert_eq!(in_jwcrypto(&[&anchor, &transition]).await.succeeds().out, format!("{0}\n{0}\n", old.id()));
    let swapped = [anchor.rsplit_once('.').unwrap().0, transition.rsplit_once('.').unwrap().1].join(".");
    in_jwcrypto(&[&swapped]).await.fails(1, "InvalidJWSSignature");
}

#[tokio::test]
#[ignore = "needs the examples of RFC 7515, 7638 and 9449: set SIGNATURE_VECTORS to their JSON file"]
async fn the_signature_vectors_are_reproduced() {
    let file = std::env::var_os("SIGNATURE_VECTORS").expect("SIGNATURE_VECTORS is set");
    let (vectors, rig): (Value, _) = (serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap(), Rig::new().await);
    for example in [&vectors["rfc7638_3_1"], &vectors["rfc9449_ec"]] {
        let in_sql = rig.sql(&format!("select chain._thumbprint('{}')", example["jwk"])).await;
        assert_eq!([thumbprint(&example["jwk"]), in_sql], [example["thumbprint"].as_str().unwrap(); 2]);
    }
    let jws = vectors["rfc7515_a3"]["jws"].as_str().unwrap();
    assert!(verify(jws, &vectors["rfc7515_a3"]["jwk"]).unwrap().starts_with(r#"{"iss":"joe""#));
    assert!(verify(jws, &vectors["rfc9449_ec"]["jwk"]).is_err());
}
