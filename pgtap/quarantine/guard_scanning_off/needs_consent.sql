select plan(4);

select is(quarantine.guard_scanning_off(false), false, 'with scanning on, any process starts');
select quarantine.set_policy('{"scanning": false}');
select throws_ok('select quarantine.guard_scanning_off(false)', 'LZ901', null, 'with it off, a process is refused');
select throws_ok('select quarantine.guard_scanning_off(null)', 'LZ901', null, 'also if it does not say');
select is(quarantine.guard_scanning_off(true), true, 'unless it may skip scans');

select * from finish();
