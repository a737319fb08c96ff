create or replace function chain._refuse_gap(
    p_found bigint,
    p_expected bigint
)
returns void
language plpgsql
as $$
begin
    if p_found <> p_expected then
        raise exception 'a stretch of % seqs has % rows', p_expected, p_found
            using errcode = 'LC010', hint = 'Nothing was moved. Run `lazaretto chain verify`.';
    end if;
end;
$$;

comment on function chain._refuse_gap(bigint, bigint) is
'Rolls an archive or a purge back if rows were missing from its range, so that it hides no damage.';
