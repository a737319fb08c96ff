-- What `lazaretto migrate` installed last. It drops only these, so that it never takes a DBA's object for its own.
create table chain.definitions (
    kind text constraint a_definition_is_of_a_known_kind check (kind in ('trigger', 'view', 'function')),
    name text,
    constraint a_definition_is_listed_once primary key (kind, name)
);

-- Until now, a comment marked a function or a view as ours.
with schemas as (
    select oid from pg_namespace where nspname in ('chain', 'quarantine')
),

functions as (
    select oid, format('%s.%I', pronamespace::regnamespace, proname) as name from pg_proc
    where pronamespace in (table schemas) and obj_description(oid, 'pg_proc') is not null
)

insert into chain.definitions
select 'function', name from functions
union
select 'view', oid::regclass::text from pg_class
where relkind = 'v' and relnamespace in (table schemas) and obj_description(oid, 'pg_class') is not null
union
select 'trigger', format('%I on %s', tgname, tgrelid::regclass) from pg_trigger
where tgfoid in (select functions.oid from functions);
