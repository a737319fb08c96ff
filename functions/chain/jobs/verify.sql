create or replace function chain.verify(
    p_family text,
    p_loop text default 'full'
)
returns uuid
language sql
security definer
set search_path = pg_catalog, pg_temp
as $$
    select chain._request_job(p_family, p_loop, 'login:' || session_user);
$$;

comment on function chain.verify(text, text) is
'Queues a manual verification (tail, scrub or full), and returns the id that chain.verify_job takes.';
