create or replace function chain._manifest_version()
returns int
language sql
stable
as $$
    select manifest_version from chain.installation;
$$;

comment on function chain._manifest_version is
'The version in which manifests are written now.';
