create or replace function chain._search(
    p_family text,
    p_tenant text,
    p_filter jsonb,
    p_cursor text,
    p_limit int
)
returns jsonb
language plpgsql
stable
set plan_cache_mode = force_custom_plan -- The filters that were given must choose the index.
as $$
declare
    v_limit int := coalesce(p_limit, 50);
    v_actor text := p_filter ->> 'actor';
    v_resource text := p_filter ->> 'resource';
    v_type text := p_filter ->> 'type';
    v_since timestamptz := chain._parse_time(p_filter ->> 'since');
    v_until timestamptz := chain._parse_time(p_filter ->> 'until');
    v_before timestamptz;
    v_before_id uuid;
    v_items jsonb;
    v_shares_tenant boolean := (chain._local_family(p_family)).internal and p_tenant = 'default';
begin
    if v_limit not between 1 and 1000 then
        raise exception 'limit must be 1 to 1000' using errcode = 'LC007', hint = 'Correct it, or leave it out.';
    elsif num_nulls(v_since, v_until) <> num_nulls(p_filter ->> 'since', p_filter ->> 'until') then
        raise exception 'since and until must be times with an offset, like 2026-01-31T09:30:00Z'
            using errcode = 'LC007', hint = 'In a URL, write + as %2B.';
    end if;
    select * into v_before, v_before_id from chain._parse_cursor(p_cursor);

    select coalesce(jsonb_agg(chain._event_json(log, anchored_through) order by occurred_at desc, event_id desc), '[]')
    into v_items
    from (
        select log, occurred_at, event_id, instance_id, epoch, shard from chain._all_events() as log
        where family = p_family and tenant = p_tenant and formula_version > 0
            and (not v_shares_tenant or not chain._is_operators_event(event_type, resource))
            and (v_actor is null or actor = v_actor)
            and (v_resource is null or resource = v_resource)
            and (v_type is null or event_type = v_type)
            and (v_since is null or occurred_at >= v_since)
            and (v_until is null or occurred_at < v_until)
            and (v_before is null or occurred_at <= v_before and (occurred_at, event_id) < (v_before, v_before_id))
        order by occurred_at desc, event_id desc
        limit v_limit + 1
    ) as page
    left join chain._anchored_seqs(p_family) using (instance_id, epoch, shard);

    return chain._page_json(v_items, v_limit);
end;
$$;

comment on function chain._search(text, text, jsonb, text, int) is
'A page of a tenant''s chained events, newest first. The filter has any of actor, resource, type, since and until.';
