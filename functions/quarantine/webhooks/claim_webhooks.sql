-- The heads are read before the pages. If an event commits just after a page was read, the heads then differ from
-- idle_at, and the next call looks again.
create or replace function quarantine.claim_webhooks()
returns table (
    id uuid,
    token uuid,
    url text,
    secrets text[],
    timeout_seconds float8,
    events jsonb
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
#variable_conflict use_column
declare
    v_heads_of jsonb;
    v_heads jsonb;
    v_webhook quarantine.webhooks;
    v_page jsonb;
begin
    -- No lease or back-off is this long, so the clock has been set back.
    update quarantine.webhooks set due_at = now()
    where due_at > clock_timestamp() + greatest('3 minutes', (select retry_cap from quarantine.policy));

    if not exists (select from quarantine.webhooks where paused_for is null and due_at <= now()) then
        return;
    end if;
    select jsonb_object_agg(family, (quarantine._changed_tenants(null, family)).place) into v_heads_of
    from (select distinct coalesce(family, 'files') as family from quarantine.webhooks) as followed;
    perform quarantine._skip_quiet_webhooks(key, value) from jsonb_each(v_heads_of);

    for v_webhook in
        select * from quarantine.webhooks
        where paused_for is null and due_at <= now()
            and idle_at is distinct from v_heads_of -> coalesce(family, 'files')
        for update skip locked
    loop
        v_heads := v_heads_of -> coalesce(v_webhook.family, 'files');
        begin
            v_page := quarantine._webhook_page(v_webhook, v_webhook.cursor);
        exception when sqlstate 'LZ051' or data_exception then
            -- Damage to one tenant's history must not stop deliveries to the others, or the alert about that damage.
            perform quarantine._pause_webhook(v_webhook.id, quarantine._service('webhooks'), 'cursor_gone');
            return query values (v_webhook.id, null::uuid, '', '{}'::text[], 0::float8, '[]'::jsonb);
            continue;
        end;

        if v_page -> 'items' = '[]' and v_page -> 'more' = 'false' then
            -- Advance the cursor even so, or a purge could overtake an endpoint that gets no events.
            update quarantine.webhooks
            set cursor = v_page ->> 'next', idle_at = v_heads, due_at = now() + interval '250 milliseconds',
                claim_token = null, claimed_page = null
            where id = v_webhook.id;
            continue;
        end if;

        return query
        update quarantine.webhooks
        set claim_token = gen_random_uuid(),
            claimed_page = jsonb_build_object(
                'cursors', jsonb_path_query_array(v_page, '$.items[*].cursor'), 'next', v_page -> 'next'
            ),
            idle_at = null,
            due_at = clock_timestamp() + 2 * timeout + interval '2 seconds'
        where id = v_webhook.id
        returning
            id, claim_token, url,
            array_remove(array[secret, case when old_secret_until > now() then old_secret end], null),
            extract(epoch from timeout)::float8, v_page -> 'items';
    end loop;
end;
$$;

comment on function quarantine.claim_webhooks is
'Leases each endpoint that has events waiting. Post them in order, start none after one timeout has passed, and call '
'finish_webhook. A row without a token names an endpoint that was just paused, because its cursor is gone.';
