create or replace function chain._proposed_kind(p_instance_id uuid, p_signs_purges boolean, p_signs_erasures boolean)
returns text
language plpgsql
stable
as $$
begin
    return (
        select min(kind) from (
            select kind from chain.proposed_boundaries
            where instance_id = p_instance_id and (p_signs_purges or kind <> 'purge_boundary')
            union all
            select 'erasure' from chain.erasure_records
            where instance_id = p_instance_id and erased_at is null and anchor_seq is null and p_signs_erasures
        ) as proposed
    );
end;
$$;

comment on function chain._proposed_kind is
'The kind of anchor that the archiver waits for and that this emitter would sign, or null.';
