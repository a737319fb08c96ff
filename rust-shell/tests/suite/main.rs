//! The `lazaretto` binary against real PostgreSQL, clamd and MinIO. One test binary, because each would link anew.

#[path = "../cluster/mod.rs"]
mod cluster;
mod corpus;
mod support;

mod actors;
mod backlog;
mod bad_input;
mod blind_spots;
mod browsers;
mod chain;
mod cli;
mod console;
mod contents;
mod decisions;
mod deletion;
mod dev;
mod documented;
mod downloads;
mod examples;
mod feed;
mod fitness;
mod hosting;
mod import;
mod integrity;
mod large;
mod layers;
mod migrate;
mod openapi;
mod operations;
mod outages;
mod overload;
mod protocol;
mod races;
mod recheck;
mod runner;
mod secret_files;
mod soak;
mod sql_parsers;
mod tenants;
mod tus;
mod unlock;
mod unpacker;
mod uploads;
mod webhooks;
