select plan(2);

select fixture.upload('{"name": "secret.pdf", "folder": "secret"}') as file \gset

select results_eq(
    $$select payload - 'data', payload -> 'data' from fixture.events where payload ->> 'type' = 'file.uploaded'$$,
    format(
        $$values (%L::jsonb, %L::jsonb)$$,
        jsonb_build_object('type', 'file.uploaded', 'actor', 'uploader', 'resource', 'file/' || :'file'),
        jsonb_build_object(
            'revision', 1, 'final', false, 'viewable', false, 'upload_state', 'pending', 'scan_status', 'pending',
            'review_status', 'unreviewed', 'size_bytes', 5, 'sha256', fixture.digest('hello')
        )
    ),
    'it holds ids, codes, numbers and digests'
);

begin;
select fixture.upload() as undone \gset
rollback;
select is(fixture.story(:'undone'), null, 'and goes with its transaction');

select * from finish();
