create or replace function chain._stage_texts(p_family text, p_tenant text, p_submitter text, p_texts text[])
returns uuid[]
language plpgsql
as $$
declare
    v_family chain.families := chain._writable_family(p_family);
    v_text text;
    v_events jsonb[] := array[]::jsonb[];
begin
    begin
        foreach v_text in array p_texts loop
            v_events := v_events || v_text::jsonb;
        end loop;
    exception when data_exception or program_limit_exceeded then
        perform chain._refuse_event(
            'LC003', cardinality(v_events) + 1, '', 'cannot be stored: ' || sqlerrm, 'Nothing was logged.'
        );
    end;
    return chain._stage_batch(v_family, p_tenant, p_submitter, v_events);
end;
$$;

comment on function chain._stage_texts is
'Stages an application''s events, given as JSON texts, and returns their ids. Invalid JSON is refused by its index.';
