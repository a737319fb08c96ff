create or replace function chain._stage(
    p_family text,
    p_tenant text,
    p_submitter text,
    p_payload jsonb
)
returns void
language plpgsql
as $$
begin
    perform chain._stage_batch(chain._family(p_family), p_tenant, p_submitter, array[p_payload]);
end;
$$;

comment on function chain._stage(text, text, text, jsonb) is
'Stages an event of our own making inside the caller''s transaction.';
