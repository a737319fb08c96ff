-- What a person is told when their input breaks a constraint. chain._refuse_broken_rule reads these.

comment on constraint an_event_may_have_4_kib_to_1_mib on chain.policy is
'max_event_bytes must be 4096 to 1048576';
comment on constraint an_event_may_nest_4_to_64_deep on chain.policy is
'max_event_depth must be 4 to 64';
comment on constraint a_batch_may_have_1_to_100000_events on chain.policy is
'max_batch_events must be 1 to 100000';
comment on constraint staleness_takes_a_second_or_more on chain.policy is
'stale_after must be a second or more';
comment on constraint a_job_gets_an_attempt on chain.policy is
'job_attempts must be 1 or more';
comment on constraint runs_and_jobs_stay_a_week_or_more on chain.policy is
'keep_runs_for must be 7 days or more';
comment on constraint boundaries_wait_no_negative_time on chain.policy is
'boundary_interval cannot be negative';
comment on constraint new_events_bring_the_anchor_forward on chain.policy is
'anchor_interval must be between zero and idle_anchor_interval';
comment on constraint a_scrub_is_due_before_it_is_stale on chain.policy is
'scrub_interval must be between zero and scrub_max_age';

comment on constraint a_family_name_is_a_short_slug on chain.families is
'a family''s name is up to 40 of a-z, 0-9, _ and -, and starts with a letter';
comment on constraint a_source_is_a_short_slug on chain.families is
'a source is up to 63 of a-z, 0-9, _, . and -, and starts with a letter';
comment on constraint a_family_has_1_to_64_shards on chain.families is
'a family has 1 to 64 shards';
comment on constraint a_floor_is_not_negative on chain.families is
'the retention floor cannot be negative';
comment on constraint an_application_is_a_short_slug on chain.families is
'an application''s name is up to 40 of a-z, 0-9, _ and -, and starts with a letter';
comment on constraint each_field_has_a_known_kind on chain.families is
'the fields must be a JSON object that gives each the kind text, time, list or object';
comment on constraint required_fields_are_fields on chain.families is
'each required field must be one of the fields';
comment on constraint the_event_id_is_not_a_field on chain.families is
'event_id cannot be a field, because every event has one already';
comment on constraint searchable_fields_keep_their_kind on chain.families is
'type, action, actor and resource must have the kind text, and occurred_at the kind time';

comment on constraint a_tenant_has_a_short_name on chain.loggers is
'a tenant''s name must have 1 to 200 bytes';
