create or replace function chain._local_family(p_family text)
returns chain.families
language plpgsql
stable
as $$
declare
    v_family chain.families := chain._any_family(p_family);
begin
    if v_family.application is not null then
        raise exception 'the events of % are in the database of the application %', p_family, v_family.application
            using errcode = 'LC001', hint = format('Ask that database, where it is %s.', v_family.remote_family);
    end if;
    return v_family;
end;
$$;

comment on function chain._local_family(text) is
'A family whose events are in this database, or a refusal.';
