create or replace function quarantine._set_own_settings(
    p_tenant text,
    p_changes jsonb
)
returns void
language plpgsql
as $$
declare
    v_common quarantine.policy := (select policy from quarantine.policy);
    v_inherited text[] := array(select key from jsonb_each_text(p_changes) where value = 'inherit');
    v_set jsonb := quarantine._parse_settings(p_changes - v_inherited);
    v_wanted quarantine.policy := jsonb_populate_record(v_common, v_set);
    v_foreign text := (select min(key) from jsonb_object_keys(p_changes - quarantine._tenant_settings()) as key);
begin
    if v_foreign is not null then
        raise exception '% is the same for all tenants', v_foreign using errcode = 'LZ910',
            hint = format('A tenant can have its own %s.', array_to_string(quarantine._tenant_settings(), ', '));
    elsif v_wanted.max_upload_bytes > v_common.max_upload_bytes then
        raise exception 'a tenant''s max_upload_bytes can be at most the installation''s, %', v_common.max_upload_bytes
            using errcode = 'LZ910', hint = 'Raise that first.';
    elsif v_wanted.unscannable = 'hold' and v_common.unscannable = 'block' then
        raise exception 'the installation blocks unscannable files, so a tenant cannot hold them'
            using errcode = 'LZ910', hint = 'Set unscannable=hold for the installation, and block for other tenants.';
    end if;
    -- The constraints stand once, on the installation's row. No other transaction sees the values that we try there.
    perform quarantine._write_policy(v_wanted);
    perform quarantine._write_policy(v_common);

    select coalesce(jsonb_object_agg(key, value), '{}') into v_set
    from jsonb_each(to_jsonb(v_wanted))
    where v_set ? key;
    insert into quarantine.tenant_policies (tenant, settings) values (p_tenant, v_set)
    on conflict (tenant) do update set settings = tenant_policies.settings - v_inherited || v_set;
end;
$$;

comment on function quarantine._set_own_settings is
'Changes a tenant''s own values, under the lock on the policy row. The value inherit drops one.';
