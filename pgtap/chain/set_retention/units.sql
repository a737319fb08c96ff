select plan(14);

select throws_ok(
    format($$select chain.set_retention('audit', '{"archive_after": "0", "purge_after": %s}')$$, age),
    'LC007', 'purge_after needs a clear unit', age || ' would purge within minutes'
)
from unnest(array[
    '"365"', '365', '"6M"', '"6m"', '"+90"', '"6M2d"', '"1 year 6"', '"30;"', '"(30)"', '"1:30"'
]) as age;
select throws_ok($$select chain.set_policy('{"scrub_max_age": "300"}')$$, 'LC007', 'scrub_max_age needs a clear unit');

select is(chain.set_retention('audit', '{"purge_after": "18 months"}') ->> 'purge_after', '1 year 6 mons', 'a unit');
select lives_ok($$select chain.set_policy('{"scrub_interval": "5m", "stale_after": "00:02:30"}')$$, 'short times');
select is(chain.set_retention('audit', '{"purge_after": "never"}') -> 'purge_after', 'null', 'never keeps them');

select * from finish();
