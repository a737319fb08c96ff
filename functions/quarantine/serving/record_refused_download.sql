-- open cannot record this itself, because its refusal rolls back all that it did.
create or replace function quarantine.record_refused_download(
    p_file_id uuid,
    p_caller jsonb
)
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_link record;
    v_caller quarantine.caller;
    v_file quarantine.files;
begin
    if p_caller ? 'link' then
        select * into v_link from quarantine._follow_link(decode(p_caller ->> 'link', 'hex'));
        v_caller := v_link.caller;
        v_file := v_link.file;
    else
        v_caller := quarantine._authorize(p_caller, 'read');
        v_file := quarantine._find_file(p_file_id, v_caller);
    end if;

    insert into quarantine.refused_downloads (file_and_actor_sha256)
    select sha256(convert_to(v_file.id || v_caller.actor, 'UTF8'))
    where v_file.final and not v_file.viewable and v_file.deleted_at is null
    on conflict (file_and_actor_sha256) do update set recorded_at = now()
    where refused_downloads.recorded_at not between now() - interval '1 minute' and now() + interval '1 minute';
    if not found then
        return false;
    end if;
    perform quarantine._stage_file_event(v_file, v_caller, 'file.download_refused');
    return true;
end;
$$;

comment on function quarantine.record_refused_download is
'Stages file.download_refused if the file is blocked, at most once a minute for each file and actor. The caller may '
'be {"link": <SHA-256 of its secret>}, without a file id.';
