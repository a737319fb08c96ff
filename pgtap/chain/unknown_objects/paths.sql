select plan(3);

select chain_test.healthy();
select instance_id as id, concat_ws('/', instance_id, family, recovery_token, lpad('1', 20, '0')) as path,
    encode(manifest_hash, 'hex') as hash
from chain.anchors where family = 'audit' and seq = 1 \gset

select is(count(*), 0::bigint, 'a submitted anchor is known')
from chain.unknown_objects(:'id', array[:'path'], '{null}');
select is(array_agg(place), '{2, 3}', 'another path or version is not')
from chain.unknown_objects(:'id', array[:'path', 'other/' || :'path', :'path'], '{null, null, v2}');
select is(manifest_hash, :'hash', 'another version comes with the anchor that belongs at its path')
from chain.unknown_objects(:'id', array[:'path'], '{v2}');

select * from finish();
