create or replace function chain._transitions()
returns text[]
language sql
stable
as $$
    select array(select transition_jws from chain.signing_keys where transition_jws is not null order by valid_from);
$$;

comment on function chain._transitions is
'The signed key transitions, oldest first.';
