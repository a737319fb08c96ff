-- A superuser's tools. Each corruption gets a family of its own, with two shards, and is made in shard 0.
create schema drill;

create function drill.append(p_family text, p_batch int) returns void language sql as $$
    select chain.append(p_family, jsonb_agg(jsonb_build_object(
        'event_id', id, 'type', 'invoice.approved', 'actor', 'alex', 'resource', 'invoice/77',
        'data', '{"n": 0.1}'::jsonb
    )))
    from generate_series(0, 1) as shard, lateral (
        select md5(p_batch || '/' || number)::uuid as id from generate_series(1, 60) as number
        where chain._route(md5(p_batch || '/' || number)::uuid) % 2 = shard limit 8
    ) as ids;
$$;

create function drill.id_for_shard(p_shard int) returns uuid language sql as $$
    select md5(number::text)::uuid from generate_series(1, 60) as number
    where chain._route(md5(number::text)::uuid) % 2 = p_shard limit 1;
$$;

-- Gives one row the hash that its altered content has.
create function drill.rehash(p_family text, p_seq bigint) returns void language sql as $$
    update chain.events set event_hash = chain._event_hash(
        instance_id, family, epoch, shard, seq, source, tenant, submitter, event_id, received_at, previous_hash,
        chain.canonical(payload)
    )
    where (family, shard, seq) = (p_family, 0, p_seq);
$$;

-- Makes every link and hash after a row agree with it, and then the head.
create function drill.rewrite(p_family text, p_from bigint) returns void language plpgsql as $$
declare
    v_last bigint := (select max(seq) from chain.events where (family, shard) = (p_family, 0));
begin
    for v_seq in p_from .. v_last loop
        perform drill.rehash(p_family, v_seq);
        update chain.events as later set previous_hash = earlier.event_hash from chain.events as earlier
        where (earlier.family, earlier.shard, earlier.seq) = (p_family, 0, v_seq)
            and (later.family, later.shard, later.seq) = (p_family, 0, v_seq + 1);
    end loop;
    update chain.heads set seq = v_last, hash = event_hash from chain.events
    where (events.family, events.shard, events.seq) = (p_family, 0, v_last)
        and (heads.family, heads.shard) = (p_family, 0);
end;
$$;

create function drill.copy_row(p_family text, p_seq bigint, p_changes jsonb) returns void language sql as $$
    insert into chain.events
    select (jsonb_populate_record(events, jsonb_build_object('event_id', md5('copy')::uuid) || p_changes)).*
    from chain.events where (family, shard, seq) = (p_family, 0, p_seq);
$$;

create function drill.copy_head(p_family text, p_changes jsonb) returns void language sql as $$
    insert into chain.heads select (jsonb_populate_record(heads, p_changes)).*
    from chain.heads where (family, shard) = (p_family, 0);
$$;

create function drill.tables() returns setof text language sql as $$
    values ('events'), ('archived_events'), ('heads'), ('epochs'), ('instances');
$$;

create function drill.back_up_and_unguard() returns void language plpgsql as $$
declare
    v_table text;
begin
    for v_table in select drill.tables() loop
        execute format('create table drill.%1$I as select * from chain.%1$I', v_table);
    end loop;
    create table drill.anchors as table chain.anchors;
    alter table chain.events drop constraint a_position_holds_one_event, alter tenant drop not null;
    create index on chain.events (family, instance_id, epoch, shard, seq);
end;
$$;

create function drill.restore() returns void language plpgsql set session_replication_role = replica as $$
declare
    v_table text;
begin
    for v_table in select drill.tables() loop
        execute format('delete from chain.%I where family like $1', v_table) using 'drill%';
        execute format('insert into chain.%1$I select * from drill.%1$I where family like $1', v_table) using 'drill%';
    end loop;
    -- Only those that were touched: the verifier has confirmed others since.
    delete from chain.anchors
    where (jws, manifest) not in (select jws, manifest from drill.anchors) and family like 'drill%';
    insert into chain.anchors table drill.anchors on conflict do nothing;
end;
$$;
