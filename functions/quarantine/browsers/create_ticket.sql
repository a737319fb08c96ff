create or replace function quarantine.create_ticket(
    p_folder text,
    p_max_bytes bigint,
    p_types text[],
    p_max_files int,
    p_expires_in int,
    p_caller jsonb,
    p_metadata jsonb default null
)
returns json
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'upload');
    v_limit bigint := quarantine._check_upload(
        jsonb_build_object('folder', coalesce(p_folder, ''), 'metadata', coalesce(p_metadata, '{}')), null, v_caller
    );
    v_secret text := quarantine._new_secret('lzt_');
    v_ticket quarantine.tickets;
    v_rule text;
begin
    insert into quarantine.tickets (
        secret_sha256, key_id, tenant, actor, folder, max_bytes, types, max_files, expires_at, metadata
    )
    values (
        sha256(convert_to(v_secret, 'UTF8')),
        quarantine._key_id(v_caller),
        v_caller.tenant,
        v_caller.actor,
        p_folder,
        least(p_max_bytes, v_limit),
        coalesce(p_types, '{}'),
        coalesce(p_max_files, 1),
        now() + make_interval(secs => coalesce(p_expires_in, 900)),
        coalesce(p_metadata, '{}')
    )
    returning * into v_ticket;

    perform quarantine._stage_event(
        v_caller.tenant, v_caller, 'key.ticket_created', 'ticket/' || v_ticket.id, jsonb_build_object(
            'max_bytes', v_ticket.max_bytes,
            'max_files', v_ticket.max_files,
            'expires_at', chain._utc(v_ticket.expires_at)
        )
    );
    return json_build_object(
        'token', v_secret,
        'folder', v_ticket.folder,
        'max_bytes', v_ticket.max_bytes,
        'types', v_ticket.types,
        'metadata', v_ticket.metadata,
        'max_files', v_ticket.max_files,
        'expires_at', chain._utc(v_ticket.expires_at)
    );
exception when check_violation then
    get stacked diagnostics v_rule = constraint_name;
    perform chain._refuse_broken_rule(v_rule, 'LZ030');
    raise;
end;
$$;

comment on function quarantine.create_ticket is
'Mints a credential that lets a browser upload to one folder, by default one file within 15 minutes. The minting '
'actor counts as the uploader.';
