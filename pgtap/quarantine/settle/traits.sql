select plan(5);

select fixture.parts('{"traits": ["pdf_script"]}', '{"traits": ["macros"]}') as facts \gset
select is(fixture.judged(:'facts'), 'clean', 'traits change nothing by default');

select quarantine.set_policy('{"hold_traits": "macros, executable", "unscannable": "block"}');
select is(fixture.judged('{"traits": ["executable"]}'), 'skipped active_content', 'a listed one holds the file');
select is(fixture.judged(:'facts'), 'skipped active_content in 2', 'also in a part');
select is(
    quarantine.override(id, 'We wrote this macro') ->> 'viewable', 'true', 'for a supervisor, even under block'
)
from quarantine.files where part = '2';
select throws_like(
    $$select quarantine.set_policy('{"hold_traits": "macro"}')$$, '%can list macros%', 'names are known'
);

select * from finish();
