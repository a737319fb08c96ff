create or replace function quarantine._is_in_queue(
    p_file quarantine.files,
    p_queue text
)
returns boolean
language sql
immutable
as $$
    select case p_queue
        when 'to_review' then p_file.viewable and p_file.review_status = 'unreviewed'
        when 'to_decide' then quarantine._is_blocked(p_file) and p_file.refused_at is null
    end;
$$;

comment on function quarantine._is_in_queue is
'Whether the file waits for a review, or for a supervisor. The indexes files_to_review and files_to_decide have the '
'same predicates.';
