select plan(3);

select fixture.open_console();
select fixture.file(status) from unnest('{clean, skipped, infected, error}'::text[]) as status;
select quarantine.override(fixture.file('skipped'), 'checked by hand');
select quarantine.delete(fixture.file('skipped'));
select quarantine.accept(fixture.file('clean')), quarantine.reject(fixture.file('clean'));
select fixture.pass(fixture.upload('{"size": "6"}'));
select fixture.file('infected') as once_infected, fixture.file('error') as removed \gset
select quarantine.rescan(:'once_infected');
select fixture.pass(:'once_infected', '{"signature": "Heuristics.Encrypted.Zip"}');
update quarantine.files set bytes_removed_at = now() where id = :'removed';
select fixture.file('clean') as revoked, fixture.file('clean') as rescanning, fixture.file('clean') as deleted \gset
select quarantine.accept(id) from unnest(array[:'revoked', :'rescanning', :'deleted']::uuid[]) as id;
select quarantine.rescan(:'revoked'), quarantine.rescan(:'rescanning'), quarantine.delete(:'deleted');
select fixture.pass(:'revoked', '{"signature": "Bad"}');
select fixture.upload(), quarantine.refuse(fixture.file('skipped'), 'not asked for');

-- Whether the action changes anything, or opens the file. It is rolled back either way.
create function fixture.works(p_action text, p_file quarantine.files, p_caller jsonb) returns boolean
language plpgsql as $$
declare
    v_worked boolean := false;
begin
    execute format(case p_action
        when 'download' then 'select true from quarantine.open($1, true, $2)'
        when 'override' then 'select quarantine.override($1, ''checked by hand'', null, $2) is not null'
        when 'refuse' then 'select (quarantine.refuse($1, ''no'', null, $2) ->> ''revision'')::int > $3'
        else 'select (quarantine.%I($1, null, $2) ->> ''revision'')::int > $3'
    end, p_action) into v_worked using p_file.id, p_caller, p_file.revision;
    raise sqlstate 'LZ000';
exception when others then
    assert sqlstate like 'LZ%', sqlerrm;
    return v_worked;
end;
$$;

create temporary view trials as
select
    action,
    caller,
    files.id,
    fixture.works(action, files, caller) as works,
    (quarantine.console_file(files.id, caller) -> 'actions')::jsonb ? action as offered
from quarantine.files,
    unnest('{download, accept, reject, mark_reviewed, rescan, override, refuse}'::text[]) as action,
    unnest(array[
        fixture.at_console('caseworker'), fixture.at_console('auditor'), fixture.at_console('admin'),
        fixture.at_console('supervisor'), fixture.at_console('supervisor', '{"sub": "uploader"}')
    ]) as caller;

select is_empty('select * from trials where works <> offered', 'an action is offered exactly where it works');
select is((select count(distinct action) from trials where works), 7::int8, 'and each works somewhere');
select quarantine.set_policy('{"unscannable": "block"}');
select is_empty('select * from trials where works <> offered', 'also where policy blocks unscannable files');

select * from finish();
