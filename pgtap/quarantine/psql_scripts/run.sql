select plan(2);

set role lazaretto_operator;
\ir ../../../sql/psql/overview.sql

set role lazaretto_owner;
\ir ../../../sql/psql/life_of_a_file.sql
reset role;

select is(:'claim'::jsonb ->> 'object_key', 'files/by-hand', 'a file can be taken through its life by hand');
select is_empty('select from quarantine.files', 'and the script leaves nothing behind');

select * from finish();
