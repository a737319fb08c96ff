-- What a person is told when their input breaks a constraint. chain._refuse_broken_rule reads these.

comment on constraint a_tenant_name_is_a_short_slug on quarantine.tenants is
'a tenant''s name is up to 63 of a-z, 0-9, _ and -, and starts with a letter or digit';
comment on constraint a_jwks_url_is_https_or_loopback on quarantine.tenants is
'the address of the issuer''s keys must start with https://, unless it is on this machine';
comment on constraint static_keys_are_a_set_of_public_keys on quarantine.tenants is
'the keys must be a JWKS of public keys, with no private or shared one';
comment on constraint actor_tokens_need_an_issuer_an_audience_and_keys on quarantine.tenants is
'actor tokens need an issuer, an audience and keys. Give all three, or clear all three';
comment on constraint an_issuer_and_audience_name_one_tenant on quarantine.tenants is
'another tenant has this issuer and audience. Give each tenant an audience of its own';
comment on constraint a_provider_is_https_or_loopback on quarantine.tenants is
'a client id needs an issuer that starts with https://, unless it is on this machine';
comment on constraint session_hours_is_1_to_24 on quarantine.tenants is
'a session must last 1 to 24 hours';
comment on constraint role_names_are_lists_for_our_roles on quarantine.tenants is
'only caseworker, supervisor, admin and auditor can be mapped, each to a list of names';

comment on constraint a_key_has_a_tenant on quarantine.api_keys is
'there is no such tenant. See `lazaretto tenants list`';
comment on constraint a_key_name_has_1_to_100_characters on quarantine.api_keys is
'a key''s name must have 1 to 100 characters';
comment on constraint scopes_are_among_upload_read_decide_rescan_delete_log_audit on quarantine.api_keys is
'a key needs one or more of the scopes upload, read, decide, rescan, delete, log and audit';

comment on constraint types_look_like_image_slash_png_or_image_slash_star on domain quarantine.media_types is
'write each type in lower case, like image/png or image/*';

comment on constraint hold_traits_are_known on quarantine.policy is
'hold_traits can list macros, pdf_script, pdf_launch and executable';
comment on constraint recheck_burst_is_positive on quarantine.policy is
'recheck_burst must be 1 or more';
comment on constraint recheck_after_lists_ages_of_up_to_100_years on quarantine.policy is
'recheck_after must list ages of 0 to 100 years';
comment on constraint max_upload_bytes_is_within_stream_limit_bytes on quarantine.policy is
'max_upload_bytes must be at least 1, and at most stream_limit_bytes. Set the two together';
comment on constraint stream_limit_bytes_is_at_most_2000_mib on quarantine.policy is
'stream_limit_bytes can be at most 2000 MiB, which is all that clamd takes';
comment on constraint unscannable_is_hold_or_block on quarantine.policy is
'unscannable must be hold or block';
comment on constraint definitions_warn_age_is_within_definitions_max_age on quarantine.policy is
'definitions_warn_age must be at least a second, and at most definitions_max_age';
comment on constraint lease_upload_ttl_and_backlog_warn_age_are_positive on quarantine.policy is
'lease, upload_ttl and backlog_warn_age must be longer than zero';
comment on constraint max_attempts_is_1_to_100 on quarantine.policy is
'max_attempts must be 1 to 100';
comment on constraint retry_base_is_within_retry_cap on quarantine.policy is
'retry_base must be at least a millisecond, and at most retry_cap';
comment on constraint keep_times_are_not_negative on quarantine.policy is
'a keep time cannot be negative';
comment on constraint keep_files_is_1_second_to_100_years on quarantine.policy is
'keep_files must be 1 second to 100 years, or forever';
comment on constraint quotas_are_not_negative on quarantine.policy is
'a quota cannot be negative';
comment on constraint times_are_at_most_100_years on quarantine.policy is
'no time can be longer than 100 years';

comment on constraint a_hold_has_a_tenant on quarantine.holds is
'there is no such tenant. See `lazaretto tenants list`';
comment on constraint a_folder_has_1_to_255_characters on quarantine.holds is
'a folder must have 1 to 255 characters';
comment on constraint a_hold_reason_has_1_to_500_characters on quarantine.holds is
'a hold needs a reason of 1 to 500 characters';
comment on constraint a_hold_is_on_one_file_or_one_folder on quarantine.holds is
'name either a file or a folder to hold';

comment on constraint max_bytes_is_positive on quarantine.tickets is
'a ticket''s max_bytes must be 1 or more';
comment on constraint max_files_is_1_to_1000 on quarantine.tickets is
'a ticket''s max_files must be 1 to 1000';
comment on constraint expires_in_is_1_second_to_1_day on quarantine.tickets is
'a ticket''s expires_in must be 1 to 86400 seconds';

comment on constraint a_webhook_has_a_known_tenant on quarantine.webhooks is
'there is no such tenant. See `lazaretto tenants list`';
comment on constraint the_timeout_is_1_to_60_seconds on quarantine.webhooks is
'the timeout must be 1 to 60 seconds';
comment on constraint a_url_is_http_or_https_with_a_host_and_no_login on quarantine.webhooks is
'the URL must be like https://example.org/path, of up to 2000 characters, with no user name or password';
comment on constraint a_url_is_https_or_loopback_unless_http_is_allowed on quarantine.webhooks is
'the URL must start with https://, unless it is on this machine or you pass --allow-http';
comment on constraint types_are_known_events_such_as_file_dot_uploaded on quarantine.webhooks is
'each type must be that of a file event, such as file.uploaded or file.scan_completed';
comment on constraint only_a_tenant_endpoint_has_types on quarantine.webhooks is
'an endpoint of the operators gets only chain.breached, so it takes no types';
comment on constraint only_a_tenant_endpoint_has_a_family on quarantine.webhooks is
'an endpoint of the operators gets only chain.breached, so it takes no family';
