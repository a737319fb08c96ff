create table chain.installation (
    only_row boolean primary key default true constraint there_is_one_installation check (only_row),
    id uuid not null default gen_random_uuid(),
    migrated_by text not null default '0.0.0'
);

insert into chain.installation default values;
