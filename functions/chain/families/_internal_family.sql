create or replace function chain._internal_family() returns chain.families
language plpgsql
stable
as $$
begin
    return (select families from chain.families where internal);
end;
$$;

comment on function chain._internal_family is 'The one family that only Lazaretto itself writes to.';
