create or replace function chain._instance(p_family text)
returns chain.instances
language plpgsql
stable
as $$
begin
    return (
        select instances from chain.instances where family = p_family and sealed_at is null
    );
end;
$$;

comment on function chain._instance(text) is
'The instance of a family that is not sealed, or null.';
