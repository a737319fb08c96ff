create or replace function chain._any_family(p_family text)
returns chain.families
language plpgsql
stable
as $$
declare
    v_family chain.families;
begin
    select * into v_family from chain.families where family = p_family;
    if not found then
        raise exception 'there is no family %', to_json(left(p_family, 40)) using
            errcode = 'LC001',
            hint = (select format('The families are %s.', string_agg(family, ', ')) from chain.families);
    end if;
    return v_family;
end;
$$;

comment on function chain._any_family(text) is
'A family by its name, local or remote, or a refusal.';
