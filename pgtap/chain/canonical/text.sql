select plan(3);

select is(chain.canonical('{"b": 1.50, "aa": [true, null, {}]}'), '{"aa":[true,null,{}],"b":1.5}', 'keys are sorted');
select is(
    chain.canonical('{"\ufb33": 1, "\ud83d\ude02": 2, "\udbff\udfff": 3, "\udbff\udfff\ue000": 4, "é": 5}'),
    u&'{"é":5,"\+01F602":2,"\+10FFFF":3,"\+10FFFF\E000":4,"\FB33":1}',
    'by UTF-16 units'
);
select is(chain.canonical('"\u001F\n\/\"\u007f"'), '"\u001f\n/\"' || chr(127) || '"', 'escapes are the shortest');

select * from finish();
