select plan(6);

select chain_test.start();

begin;
select chain.log('audit', chain_test.numbered(1));
select * from chain.append('audit', chain_test.numbered(2));
rollback;

select is(chain_test.drain(), 0::bigint, 'a rolled-back transaction stages nothing');
select is((select seq from chain.heads where family = 'audit'), 0::bigint, 'and moves no head');

begin;
select is(chain.log('audit', chain_test.numbered(1)), chain_test.id(1), 'log returns the event id');
select is_empty(
    $$select relation::regclass from pg_locks where pid = pg_backend_pid()
    and (locktype = 'advisory' or relation in ('chain.heads'::regclass, 'chain.epochs'::regclass))$$,
    'and has locked nothing that writers share'
);
commit;

select is(chain_test.drain(), 1::bigint, 'a committed one is drained');
select results_eq(
    'select seq, tenant::text collate "default", submitter, payload from chain.events',
    $$values (1::bigint, 'default', session_user::text collate "default", chain_test.event())$$,
    'as the default tenant, with the id outside the payload'
);

select * from finish();
