create or replace function chain._require_proofs()
returns void
language plpgsql
stable
as $$
begin
    if chain._manifest_version() = 1 then
        raise exception 'this installation does not yet give receipts, exports for one tenant or erasure' using
            errcode = 'LC018',
            hint = 'Once every verifier, emitter and auditor is upgraded, run `lazaretto chain enable-proofs`.';
    end if;
end;
$$;

comment on function chain._require_proofs is
'Refuses what needs trees while manifests are still of version 1.';
