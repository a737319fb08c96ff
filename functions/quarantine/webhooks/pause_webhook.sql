create or replace function quarantine.pause_webhook(p_id uuid)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    perform quarantine._pause_webhook(p_id, quarantine._operator(), 'operator');
end;
$$;

comment on function quarantine.pause_webhook is
'Stops deliveries to an endpoint after the batch under way. Nothing is lost meanwhile.';
