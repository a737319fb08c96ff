-- Role names start with the installation's prefix, which is taken from the owner's name. Only SECURITY DEFINER
-- functions call this, so the owner is the current user.
create or replace function chain._caller_has_role(p_role text)
returns boolean
language plpgsql
stable
as $$
declare
    v_owner text := current_user;
    v_caller text := coalesce(nullif(current_setting('role'), 'none'), session_user);
begin
    return pg_has_role(v_caller, left(v_owner, -length('owner')) || p_role, 'usage')
        or pg_has_role(v_caller, v_owner, 'usage');
end;
$$;

comment on function chain._caller_has_role(text) is
'Whether the session holds this installation''s role of that short name, such as operator. The owner holds them all.';
