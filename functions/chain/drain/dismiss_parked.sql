create or replace function chain.dismiss_parked(
    p_id bigint,
    p_reason text
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    perform chain._unpark(
        p_id, 'chain.parked_dismissed', jsonb_build_object('reason', chain._justification('reason', p_reason))
    );
end;
$$;

comment on function chain.dismiss_parked(bigint, text) is
'Drops a parked event for good. The chain keeps who did so, why, and the payload''s digest.';
