select plan(2);

select chain_test.healthy();
select chain_test.request_erasure(1, 3), chain.erase_due();
select chain_test.append_anchor(next_manifest) from chain.anchors_due(false, true) where family = 'audit';
select chain.anchor_submit(instance_id, seq, 'occupied') from chain.anchors where submitted_at is null;
select chain.rotate_token('audit', recovery_token, 'Its place was taken') from chain._instance('audit');

select ok((select awaits_signature from chain.erasure_list), 'an erasure whose anchor is withdrawn is signed afresh');
select chain_test.confirm_due();
select is(chain.erase_due(), 2, 'and goes on');

select * from finish();
