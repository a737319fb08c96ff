create or replace function chain._refuse_change()
returns trigger
language plpgsql
as $$
begin
    raise exception 'chain.% keeps what was written: % is not allowed', tg_table_name, tg_op
        using errcode = 'LC014', hint = 'Record a correction as a new event.';
end;
$$;

comment on function chain._refuse_change() is
'Refuses the statement, whoever runs it, because history must stay as it was written.';
