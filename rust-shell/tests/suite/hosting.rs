//! Living on someone else's PostgreSQL, S3 and host: the set-up guide, neighbours, restores and upgrades.

mod backup;
mod buckets;
mod doctor;
mod managed;
mod neighbours;
mod nginx;
pub mod provider;
mod proxy;
mod releases;
mod systemd;
mod upgrade;
