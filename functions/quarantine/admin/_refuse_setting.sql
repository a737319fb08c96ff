-- Constraint names read as sentences, so each rule is written once. A missing value breaks no named rule, and returns.
create or replace function quarantine._refuse_setting(
    p_rule text
)
returns void
language plpgsql
immutable
as $$
begin
    if p_rule <> '' then
        raise exception 'that breaks the rule "%"', replace(p_rule, '_', ' ')
            using errcode = 'LZ910', hint = 'Nothing was changed.';
    end if;
end;
$$;

comment on function quarantine._refuse_setting is
'Turns a broken constraint into a refusal that an operator can act on.';
