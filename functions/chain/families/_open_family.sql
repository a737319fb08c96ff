create or replace function chain._open_family(
    p_family text
)
returns chain.families
language plpgsql
stable
as $$
declare
    v_family chain.families;
begin
    select * into v_family from chain.families where family = p_family and application is null and not internal;
    if found then
        return v_family;
    end if;
    perform chain._family(p_family);
    raise exception 'only Lazaretto itself writes to the family %', p_family
        using errcode = 'LC002', hint = 'Log your own events to the family audit.';
end;
$$;

comment on function chain._open_family(text) is
'A family that applications may write to, or a refusal.';
