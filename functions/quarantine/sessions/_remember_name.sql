create or replace function quarantine._remember_name(
    p_caller quarantine.caller,
    p_claims jsonb
)
returns void
language plpgsql
as $$
declare
    v_name text := left(regexp_replace(coalesce(
        nullif(quarantine._trim(p_claims ->> 'name'), ''), nullif(p_claims ->> 'preferred_username', '')
    ), '[[:cntrl:]]', ' ', 'g'), 100);
begin
    if v_name <> coalesce(quarantine._name_of(p_caller.tenant, p_caller.actor), '')
        and not current_setting('transaction_read_only')::boolean
    then
        insert into quarantine.people (tenant, actor, name) values (p_caller.tenant, p_caller.actor, v_name)
        on conflict (tenant, actor) do update set name = excluded.name;
    end if;
end;
$$;

comment on function quarantine._remember_name is
'Keeps the name in a person''s claims, if there is one, for the console to show. No event has it.';
