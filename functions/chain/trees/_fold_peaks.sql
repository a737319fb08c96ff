create or replace function chain._fold_peaks(p_peaks bytea[])
returns bytea
language plpgsql
immutable
as $$
declare
    v_hash bytea := p_peaks[cardinality(p_peaks)];
begin
    for v_index in reverse cardinality(p_peaks) - 1..1 loop
        v_hash := sha256('\x01' || p_peaks[v_index] || v_hash);
    end loop;
    return v_hash;
end;
$$;

comment on function chain._fold_peaks is
'The RFC 6962 root of the tree that these complete subtrees make up.';
