-- A refusal is returned and not raised, so that one bad credential does not fail the batch for the others.
create or replace function quarantine.identify(p_credentials jsonb)
returns table (
    holders text[],
    refusal_state text,
    refusal text
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_credential jsonb;
    v_hint text;
begin
    for v_credential in select jsonb_array_elements(p_credentials) loop
        begin
            return query select quarantine._credential_holders(v_credential), null::text, null::text;
        exception when sqlstate 'LZ000' then
            get stacked diagnostics v_hint = pg_exception_hint;
            return query select null::text[], sqlstate, concat_ws('. ', sqlerrm, nullif(v_hint, ''));
        end;
    end loop;
end;
$$;

comment on function quarantine.identify is
'For each credential in the array, whose request limits it counts against, or why it no longer works. A credential is '
'a caller, or {"link": <SHA-256 of its secret>}.';
