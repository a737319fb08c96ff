#!/bin/sh
# Gives each service its login, with the password that is in its URL. Runs as the owner, after each migration.
set -eu

password() { sed -E 's/.*:(.*)@.*/\1/' "/run/secrets/$1_url"; }

PGPASSWORD=$(password owner)
export PGPASSWORD
{
    echo "set client_min_messages = warning;"
    for service in api scanner webhooks drainer verifier archiver emitter operator; do
        cat <<SQL
select 'create role files_$service login' where to_regrole('files_$service') is null \\gexec
alter role files_$service password '$(password "$service")';
grant lazaretto_$service to files_$service;
SQL
    done
    echo "grant lazaretto_auditor, lazaretto_incident_admin to files_operator;"
} | psql --host postgres --username files_owner --dbname files --quiet --set ON_ERROR_STOP=1 --single-transaction -f -
