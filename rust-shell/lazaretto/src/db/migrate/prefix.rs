//! Chooses what an installation's role names start with.

use anyhow::Result;
use lazaretto_anchors::Misconfigured;
use sqlx::PgConnection;

pub const DEFAULT_ROLE_PREFIX: &str = "lazaretto";

/// Roles that a dropped database left behind still have their members, so only their owner gets them without asking.
const TAKEN: &str = "select exists (select from pg_shdepend where refobjid = owner and dbid <> 0)
    or coalesce(not $2 and not pg_has_role(owner, 'usage'), false)
    from to_regrole($1 || '_owner') as owner";

/// A prefix goes into SQL unquoted, and must leave room for the longest role name.
pub fn valid_prefix(prefix: &str) -> Result<String, Misconfigured> {
    let plain = prefix.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
    if plain && prefix.len() <= 48 && prefix.starts_with(|first: char| first.is_ascii_lowercase()) {
        Ok(prefix.to_owned())
    } else {
        Err(Misconfigured("a role prefix is up to 48 of a-z, 0-9 and _, starting with a letter".into()))
    }
}

/// Roles belong to the whole cluster, so each installation needs names that no other database uses.
pub(super) async fn choose_prefix(connection: &mut PgConnection, wanted: Option<&str>) -> Result<String> {
    // A login may well be called `files_owner`, but our owner role is never one.
    let (owner, is_login, database): (Option<String>, Option<bool>, String) = sqlx::query_as(
        "select rolname::text, rolcanlogin,
                regexp_replace(lower(left(current_database(), 38)), '[^a-z0-9]', '_', 'g')
         from (select) as one
         left join pg_roles on oid = (select nspowner from pg_namespace where nspname = 'chain')",
    )
    .fetch_one(&mut *connection)
    .await?;
    if let Some(owner) = owner {
        return Ok(match (owner.strip_suffix("_owner").filter(|_| is_login == Some(false)), wanted) {
            (None, _) => Err(Misconfigured(format!(
                "this database has another schema `chain`, owned by {owner}. \
                 If it came from a dump, restore that again without --no-owner"
            ))),
            (Some(prefix), Some(wanted)) if wanted != prefix => {
                Err(Misconfigured(format!("this installation's role prefix is `{prefix}`, and cannot change")))
            }
            (Some(prefix), _) => valid_prefix(prefix),
        }?);
    }
    let candidates = match wanted {
        Some(wanted) => vec![wanted.to_owned()],
        None => vec![DEFAULT_ROLE_PREFIX.to_owned(), format!("{DEFAULT_ROLE_PREFIX}_{database}")],
    };
    for prefix in candidates {
        let taken = sqlx::query_scalar::<_, bool>(TAKEN).bind(&prefix).bind(wanted.is_some());
        if !taken.fetch_one(&mut *connection).await? {
            return Ok(valid_prefix(&prefix)?);
        }
    }
    Err(Misconfigured(
        "another database of this cluster uses these role names. Choose others with --role-prefix".into(),
    )
    .into())
}
