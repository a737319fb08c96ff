-- With scanning off, a live worker that passes files unscanned needs no clamd.
create or replace function quarantine._no_fit_scanner()
returns boolean
language plpgsql
stable
as $$
begin
    return not exists (select from quarantine.scanner_status where problem is null or (skips and problem <> 'silent'));
end;
$$;

comment on function quarantine._no_fit_scanner is
'Whether uploads must wait because no worker can take them.';
