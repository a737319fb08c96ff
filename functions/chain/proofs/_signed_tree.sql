create or replace function chain._signed_tree(
    p_family text,
    p_tenant text,
    out jws text,
    out tree_id bigint,
    out proof jsonb
)
language plpgsql
stable
as $$
declare
    v_anchor chain.anchors := chain._trusted_anchor((chain._instance(p_family)).instance_id);
    v_top record;
begin
    perform chain._local_family(p_family), chain._require_proofs();
    select * into v_top from chain._top_tree(v_anchor.instance_id, v_anchor.seq, p_tenant);
    if not (v_anchor.manifest -> 'trees') @> v_top.signed then
        raise exception 'the trees in the database are not those that were signed' using
            errcode = 'LC010', detail = '{"cause": "altered"}', hint = 'Restore chain.trees and chain.leaves.';
    elsif v_top.proof is null then
        raise exception 'no event of the tenant is anchored in a tree of the family % yet', p_family using
            errcode = 'LC009', detail = '{"cause": "unanchored"}',
            hint = 'An event is chained, verified and anchored within about a minute.';
    end if;
    jws := v_anchor.jws;
    tree_id := v_top.tree_id;
    proof := v_top.proof;
end;
$$;

comment on function chain._signed_tree is
'A family''s trusted anchor, and the tenant''s tree with its path to that anchor''s root.';
