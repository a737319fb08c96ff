select plan(7);

select is(chain.canonical('[1.50, 100, -0.0, 0.000001, 1e2]'), '[1.5,100,0,0.000001,100]', 'plain numbers lose zeros');
select is(chain.canonical('[1e-7, 1.25e-10, -1e21]'), '[1e-7,1.25e-10,-1e+21]', 'exponents start at 1e-7 and 1e21');
select is(chain.canonical('1e20'), '100000000000000000000', 'and not before');
select is(chain.canonical('1e23'), '1e+23', 'a decimal halfway between two doubles can be the shortest');
select is(chain.canonical('9007199254740993'), '9007199254740992', 'there is no fence here');
select is(
    chain.canonical('[5e-324, 1e-400, 1.7976931348623157e308]'),
    '[5e-324,0,1.7976931348623157e+308]', 'the ends of the range'
);

set extra_float_digits = -5;
select is(chain.canonical('0.30000000000000004'), '0.30000000000000004', 'no setting of the session rounds a number');

select * from finish();
