create or replace function chain._leaf_path(p_tree_id bigint, p_leaf_index bigint, p_size bigint)
returns text[]
language sql
stable
as $$
    select array(
        select encode(chain._fold_peaks(chain._peaks(p_tree_id, sibling, least(sibling + width, p_size))), 'hex')
        from generate_series(0, 52) as level
        cross join lateral (select 1::bigint << level, (p_leaf_index >> level # 1) << level) as node (width, sibling)
        where sibling < p_size
        order by level
    );
$$;

comment on function chain._leaf_path is
'The RFC 6962 audit path of a leaf in a tree''s first p_size leaves.';
