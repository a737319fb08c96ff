//! Living on someone else's PostgreSQL: the set-up guide, neighbours, restores and upgrades.

mod backup;
mod managed;
mod manual;
mod neighbours;
mod provider;
mod releases;
mod upgrade;
