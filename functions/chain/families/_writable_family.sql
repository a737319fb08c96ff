create or replace function chain._writable_family(p_family text)
returns chain.families
language plpgsql
stable
as $$
declare
    v_family chain.families := chain._local_family(p_family);
begin
    if v_family.internal then
        raise exception 'only Lazaretto itself writes to the family %', p_family
            using errcode = 'LC002', hint = 'Log your own events to the family audit.';
    end if;
    return v_family;
end;
$$;

comment on function chain._writable_family(text) is
'A family that applications may write to, or a refusal.';
