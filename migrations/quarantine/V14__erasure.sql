-- Whether the uploader had a role, so that the file is likely someone else's paper. Null where that was not recorded.
alter table quarantine.files add column uploaded_as_staff boolean;

-- A file or an event that an erasure touches. It goes unless there is a reason why it stays.
create type quarantine.erasure_item as (
    family text,
    id uuid,
    label text,
    stays_because text,
    obstacle text
);
