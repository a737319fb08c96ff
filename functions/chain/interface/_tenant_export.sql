create or replace function chain._tenant_export(
    p_family text,
    p_tenant text,
    p_cursor jsonb,
    out lines text,
    out next jsonb
)
language plpgsql
stable
as $$
declare
    v_instance_id uuid := coalesce((p_cursor ->> 'instance')::uuid, (chain._instance(p_family)).instance_id);
    v_from bigint := (p_cursor ->> 'from')::bigint;
    v_size bigint := (p_cursor ->> 'size')::bigint;
    v_tree record;
begin
    if p_cursor is null then
        select * into v_tree from chain._signed_tree(p_family, p_tenant);
        lines := jsonb_build_object(
            'format', 'lazaretto.tenant_export.v1', 'family', p_family, 'anchor', v_tree.jws,
            'tree', v_tree.proof
        );
        next := jsonb_build_object('instance', v_instance_id, 'from', 0, 'size', v_tree.proof -> 'size');
    elsif v_from < v_size then
        select string_agg(line, E'\n'), p_cursor || jsonb_build_object('from', v_from + greatest(count(*), 1))
        into lines, next
        from chain._leaf_lines(v_instance_id, p_tenant, v_from, least(v_size, v_from + 1000)) as line;
    else
        -- Last, so that it accounts for whatever was purged or erased while the pages were read.
        lines := jsonb_build_object(
            'events', v_size,
            'transitions', chain._transitions(),
            'purge', (
                select jws from chain.anchors
                where instance_id = v_instance_id and kind = 'purge_boundary' and confirmed_at is not null
                order by seq desc limit 1
            ),
            'erasures', array(
                select jsonb_build_object('anchor', jws, 'record', record)
                from chain.erasure_records as records
                join chain.erasures using (erasure_id)
                join chain.anchors on (anchors.instance_id, anchors.seq) = (records.instance_id, records.anchor_seq)
                where records.instance_id = v_instance_id and tenant = p_tenant and erased_at is not null
                order by anchors.seq
            )
        );
    end if;
    lines := coalesce(lines || E'\n', '');
end;
$$;

comment on function chain._tenant_export is
'A page of one tenant''s export, and the cursor of the next. The first takes no cursor, and the last gives none.';
