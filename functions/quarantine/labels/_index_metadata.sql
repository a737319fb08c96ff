create or replace function quarantine._index_metadata()
returns trigger
language plpgsql
as $$
begin
    if tg_op = 'UPDATE' then
        delete from quarantine.metadata_index
        where file_id = old.id and digest = any(array(select quarantine._metadata_digests(old.tenant, old.metadata)));
    end if;
    insert into quarantine.metadata_index (digest, file_id)
    select quarantine._metadata_digests(new.tenant, new.metadata), new.id;
    return null;
end;
$$;

comment on function quarantine._index_metadata is
'Keeps quarantine.metadata_index in step with a file''s metadata.';
