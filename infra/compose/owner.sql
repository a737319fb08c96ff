-- Runs once, on a new volume. It is all that the superuser ever does.
\set password `sed -E 's/.*:(.*)@.*/\1/' /run/secrets/owner_url`
create role files_owner login createrole password :'password';
create database files owner files_owner encoding 'UTF8' template template0;
