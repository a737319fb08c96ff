select plan(2);

create temporary view rights as
select
    substr(pg_roles.rolname, 11) as role,
    objects.name
from pg_roles
cross join lateral (
    select pronamespace::regnamespace || '.' || proname as name
    from pg_proc
    where has_function_privilege(pg_roles.oid, pg_proc.oid, 'execute')
    union
    select relnamespace::regnamespace || '.' || relname as name
    from pg_class
    where relkind = 'v' and has_table_privilege(pg_roles.oid, pg_class.oid, 'select')
) as objects
where pg_roles.rolname ~ '^lazaretto_(?!owner)' and objects.name ~ '^(chain|quarantine)\.';

select set_eq('select role, name from rights', $$
    select role, schema || '.' || name
    from (values
        ('api scanner drainer verifier emitter archiver incident_admin operator auditor', 'chain', 'require_binary'),
        ('api', 'quarantine', 'actor_trust admit register follow list open report_damage'),
        ('api operator', 'quarantine', 'show accept reject override rescan delete'),
        ('api scanner', 'quarantine', 'guard_scanning_off record_store_marked'),
        ('api scanner operator', 'quarantine', 'store_marker'),
        ('api scanner operator auditor', 'quarantine', 'backlog current_policy scanner_status'),
        ('scanner', 'quarantine', 'guard_deadline report_scanner retire_scanner claim settle defer'),
        ('scanner', 'quarantine', 'requeue_unscanned claim_deletions finish_deletions'),
        ('operator', 'quarantine', 'set_policy create_tenant set_tenant create_key revoke_key'),
        ('operator', 'quarantine', 'place_hold release_hold rescan_matching'),
        ('operator', 'quarantine', 'stray_objects adopt_object discard_objects'),
        ('operator', 'quarantine', 'file_status files_on_hold hold_list key_list pending_deletions tenant_list')
    ) as expected (roles, schema, names),
        string_to_table(roles, ' ') as role,
        string_to_table(names, ' ') as name
$$, 'each role may use exactly these functions and views');

select is_empty($$
    select relname, rolname from pg_class, pg_roles
    where relnamespace::regnamespace::text in ('chain', 'quarantine') and relkind = 'v'
        and rolname ~ '^lazaretto_(?!owner)'
        and has_table_privilege(pg_roles.oid, pg_class.oid, 'insert, update, delete')
$$, 'no role writes through a view');

select * from finish();
