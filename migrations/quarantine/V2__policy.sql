create domain quarantine.media_types as text[]
constraint types_look_like_image_slash_png_or_image_slash_star check (
    array_to_string(value || '{""}', ' ', '?') ~ '^([a-z0-9.+-]+/([a-z0-9._+-]+|\*) )*$'
)
-- The commonest names that detection never gives, and that would so match nothing.
constraint csv_is_text_slash_plain_and_jpg_is_image_slash_jpeg check (not value && '{text/csv, image/jpg}');

create table quarantine.policy (
    only_row boolean primary key default true constraint there_is_one_policy check (only_row),
    max_upload_bytes bigint not null default 104857600,
    stream_limit_bytes bigint not null default 104857600,
    allowed_types quarantine.media_types not null default '{}',
    denied_types quarantine.media_types not null default '{}',
    scanning boolean not null default true,
    unscannable text not null default 'hold',
    definitions_warn_age interval not null default '2 days',
    definitions_max_age interval not null default '7 days',
    backlog_warn_age interval not null default '5 minutes',
    lease interval not null default '3 minutes',
    max_attempts int not null default 5,
    retry_base interval not null default '1 second',
    retry_cap interval not null default '5 minutes',
    keep_infected interval default '30 days',
    keep_error interval,
    removing boolean not null default true,
    upload_ttl interval not null default '1 day',
    recheck_after interval[] not null default '{1 day, 7 days}',
    recheck_burst int not null default 20 constraint recheck_burst_is_positive check (recheck_burst > 0),
    constraint recheck_after_lists_ages_of_up_to_100_years check (
        (interval '0' <= all(recheck_after) and interval '100 years' >= all(recheck_after)) is true
    ),
    constraint max_upload_bytes_is_within_stream_limit_bytes check (max_upload_bytes between 1 and stream_limit_bytes),
    constraint stream_limit_bytes_is_at_most_2000_mib check (stream_limit_bytes <= 2097152000),
    constraint unscannable_is_hold_or_block check (unscannable in ('hold', 'block')),
    constraint definitions_warn_age_is_within_definitions_max_age check (
        definitions_warn_age between '1 second' and definitions_max_age
    ),
    constraint lease_upload_ttl_and_backlog_warn_age_are_positive check (
        least(lease, upload_ttl, backlog_warn_age) > '0'
    ),
    constraint max_attempts_is_1_to_100 check (max_attempts between 1 and 100),
    constraint retry_base_is_within_retry_cap check (retry_base between '1 millisecond' and retry_cap),
    constraint keep_times_are_not_negative check (keep_infected >= '0' and keep_error >= '0'),
    constraint times_are_at_most_100_years check (
        greatest(definitions_max_age, backlog_warn_age, lease, retry_cap, keep_infected, keep_error, upload_ttl)
        <= '100 years'
    )
);

insert into quarantine.policy default values;

-- A dump does not hold this row: restoring one runs the query again, and so gives the database another id.
create materialized view quarantine.incarnation as select gen_random_uuid() as id;

create table quarantine.store (
    only_row boolean primary key default true constraint there_is_one_store check (only_row),
    marked_at timestamptz,
    -- The one in which policy was last set. In any other, removing counts as off.
    incarnation_id uuid not null
);

insert into quarantine.store (incarnation_id) select id from quarantine.incarnation;
