-- Stops each step of the protocol just before it commits, until the test lets that step pass.
create schema drill;
create table drill.passed (step text primary key);

create function drill.trap() returns trigger language plpgsql security definer as $$
declare
    v_step text := concat_ws(' ', tg_argv[0], to_jsonb(new) ->> 'kind');
begin
    perform set_config('application_name', 'trap ' || v_step, true);
    while not exists (select from drill.passed where step = v_step) loop
        perform pg_sleep(0.01);
    end loop;
    return null;
end;
$$;

create trigger trap after insert on chain.instances for each row execute function drill.trap('begin');
create trigger trap_append after insert on chain.anchors for each row execute function drill.trap('append');
create trigger trap_submit after update of submitted_at on chain.anchors
for each row execute function drill.trap('submit');
create trigger trap_confirm after update of confirmed_at on chain.anchors
for each row execute function drill.trap('confirm');
create trigger trap after insert on chain.proposed_boundaries for each row execute function drill.trap('propose');
create trigger trap_archive after update of archived_through on chain.heads
for each row execute function drill.trap('archive');
create trigger trap_purge after update of purged_through on chain.heads
for each row execute function drill.trap('purge');
