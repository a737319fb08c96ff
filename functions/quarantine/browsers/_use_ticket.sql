create or replace function quarantine._use_ticket(
    p_ticket_id uuid,
    p_files int
)
returns void
language plpgsql
as $$
begin
    perform from quarantine.tickets where id = p_ticket_id and files < max_files;
    if found and p_files > 0 then
        update quarantine.tickets set files = files + p_files where id = p_ticket_id and files < max_files;
    end if;
    if not found then
        raise exception 'the upload ticket is used up' using errcode = 'LZ041', hint = 'Ask for a new one.';
    end if;
end;
$$;

comment on function quarantine._use_ticket is
'Counts files against a ticket, and refuses if it is used up. With p_files 0 it only checks, and takes no lock.';
