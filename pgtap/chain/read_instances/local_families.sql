select plan(2);

select is((select count(instance_id) from chain.read_instances()), 0::bigint, 'there is no instance before genesis');
select chain_test.start();
select chain.register_remote_family('app', 'audit');
select set_eq(
    'select * from chain.read_instances()', 'select family, instance_id from chain.instances',
    'then each local family has its own, and a remote family is left out'
);

select * from finish();
