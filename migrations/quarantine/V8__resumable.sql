create table quarantine.uploads (
    file_id uuid primary key constraint an_upload_is_a_file references quarantine.files,
    size_bytes bigint not null,
    received bigint not null default 0,
    parts int not null default 0,
    expires_at timestamptz,
    -- The Upload-Metadata header, which tus gives back as it came.
    metadata text,
    constraint an_upload_stays_within_its_length check (received between 0 and size_bytes),
    constraint exactly_the_unfinished_uploads_expire check ((expires_at is null) = (received = size_bytes))
);

create index uploads_by_expiry on quarantine.uploads (expires_at) where expires_at is not null;

-- Every object of an upload that is not yet the file's own. One without a start is only reserved: for a part that may
-- be on its way, or for a claim to assemble the parts in.
create table quarantine.parts (
    object_key text primary key,
    file_id uuid not null constraint a_part_is_of_a_file references quarantine.files,
    start bigint,
    size_bytes bigint,
    sha256 bytea,
    constraint a_part_has_its_place_size_and_digest check (num_nulls(start, size_bytes, sha256) in (0, 3)),
    constraint an_offset_has_one_part unique (file_id, start)
);
