-- What `lazaretto migrate` installed last. It drops only these, so that it never takes a DBA's object for its own.
create table chain.definitions (
    kind text constraint a_definition_is_of_a_known_kind check (kind in ('trigger', 'view', 'function')),
    name text,
    constraint a_definition_is_listed_once primary key (kind, name)
);

-- Of all that 0.1.0 installed, only helpers have since lost their files.
insert into chain.definitions
select distinct
    'function' as kind,
    format('%s.%I', pronamespace::regnamespace, proname) as name
from pg_proc
where pronamespace in (to_regnamespace('chain'), to_regnamespace('quarantine'))
    and starts_with(proname, '_') and obj_description(oid, 'pg_proc') is not null;

drop function if exists chain._history;
