create or replace function quarantine._unlock_message(p_status text)
returns text
language sql
immutable
as $$
    select case p_status
        when 'running' then 'The password is being tried.'
        when 'wrong_password' then 'The password is wrong, or it does not open all of this file.'
        when 'unsupported'
            then 'This file is encrypted in a way that cannot be unlocked here. Upload a copy without the password.'
        when 'limits_exceeded' then 'This file takes too much time or space to unlock. Upload a copy without the password.'
        when 'type_denied' then 'This file contains a type of file that is not accepted. Upload it without that part.'
        when 'interrupted' then 'The check with the password was interrupted. Give the password again.'
    end;
$$;

comment on function quarantine._unlock_message is
'The status of an unlock in words for whoever gave the password, or null if none was given.';
