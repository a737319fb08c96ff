-- A constraint's name is not a message. Those that input can break have one as their comment: see sql/*/messages.sql.
create or replace function chain._refuse_broken_rule(
    p_constraint text,
    p_sqlstate text
)
returns void
language plpgsql
stable
as $$
begin
    raise exception '%', coalesce((
        select min(obj_description(oid, 'pg_constraint')) from pg_constraint
        where conname = p_constraint
            and connamespace in (select oid from pg_namespace where pg_get_userbyid(nspowner) = current_user)
    ), 'a value is missing or not allowed') using errcode = p_sqlstate, hint = 'Nothing was changed.';
end;
$$;

comment on function chain._refuse_broken_rule(text, text) is
'Turns a broken constraint into a refusal that a person can act on.';
