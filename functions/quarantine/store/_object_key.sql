create or replace function quarantine._object_key(p_random uuid default gen_random_uuid())
returns text
language plpgsql
immutable
as $$
begin
    return 'files/' || left(p_random::text, 2) || '/' || replace(p_random::text, '-', '');
end;
$$;

comment on function quarantine._object_key is
'An opaque object key. The first two digits spread a folder store over 256 folders.';
