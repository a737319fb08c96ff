//! The macros that declare a statement once, with its Rust types. Each use of `calls!` also makes a test, which
//! prepares its statements in a real database and compares the columns with those types.

use sqlx::postgres::PgRow;
use sqlx::{Decode, Postgres, Result, Row as _, Type};

/// One row of an answer: a lone value, or a struct from `rows!`.
pub trait Row: Sized {
    fn decode(row: PgRow) -> Result<Self>;
    /// The columns that it reads. A lone value's column has no name.
    #[cfg(test)]
    fn columns() -> Vec<(Option<&'static str>, Accepts)>;
}

#[cfg(test)]
pub type Accepts = fn(&sqlx::postgres::PgTypeInfo) -> bool;

impl<T: for<'r> Decode<'r, Postgres> + Type<Postgres>> Row for T {
    fn decode(row: PgRow) -> Result<Self> {
        row.try_get(0)
    }

    #[cfg(test)]
    fn columns() -> Vec<(Option<&'static str>, Accepts)> {
        vec![(None, T::compatible)]
    }
}

/// Declares structs whose fields are read from the columns of the same names.
macro_rules! rows {
    ($($(#[$meta:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$meta])*
        pub struct $name { $($(#[$about])* pub $field: $type),* }

        impl crate::db::Row for $name {
            fn decode(row: sqlx::postgres::PgRow) -> sqlx::Result<Self> {
                Ok(Self { $($field: sqlx::Row::try_get(&row, stringify!($field).trim_start_matches("r#"))?),* })
            }

            #[cfg(test)]
            fn columns() -> Vec<(Option<&'static str>, crate::db::calls::Accepts)> {
                vec![$((Some(stringify!($field)), <$type as sqlx::Type<sqlx::Postgres>>::compatible)),*]
            }
        }
    )*};
}

/// Declares enums that SQL reads and writes as snake_case text.
macro_rules! text_enums {
    ($($(#[$meta:meta])* $name:ident { $($(#[$about:meta])* $word:ident),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize, sqlx::Type)]
        #[serde(rename_all = "snake_case")]
        #[sqlx(type_name = "text", rename_all = "snake_case")]
        pub enum $name { $($(#[$about])* $word),* }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                serde::Serialize::serialize(self, out)
            }
        }
    )*};
}

/// Declares `pub async fn name(db, arguments…)` for each `name(arguments…) -> shape Type = "SQL";`.
///
/// The shape is `one` row, `maybe` one, `all` of them, or one `json` value. With `name<T>`, the caller picks the type
/// that the JSON is read into.
macro_rules! calls {
    ($($(#[$meta:meta])* $name:ident $(<$any:ident>)? ($($argument:ident: $type:ty),* $(,)?)
        -> $shape:ident $row:ty = $sql:expr;)*) => {
        $(
            $(#[$meta])*
            #[allow(clippy::too_many_arguments)]
            pub async fn $name $(<$any: serde::de::DeserializeOwned + 'static>)? (
                db: &crate::db::Db, $($argument: $type),*
            ) -> sqlx::Result<shape!(type $shape $row)> {
                let rows = db.fetch(sqlx::query($sql)$(.bind($argument))*).await?;
                shape!($shape rows.into_iter().map(<shape!(row $shape $row) as crate::db::Row>::decode))
            }
        )*

        #[cfg(test)]
        #[tokio::test]
        async fn statements_fit_the_schema() {
            $({
                $(type $any = serde_json::Value;)?
                let arguments = [$(<$type as sqlx::Type<sqlx::Postgres>>::type_info()),*];
                let columns = <shape!(row $shape $row) as crate::db::Row>::columns();
                crate::db::tests::assert_fits($sql, &arguments, &columns).await;
            })*
        }
    };
}

/// For each shape: the call's result type, what a row is decoded as, and how the rows become the result.
macro_rules! shape {
    (type maybe $row:ty) => { Option<$row> };
    (type all $row:ty) => { Vec<$row> };
    (type $shape:ident $row:ty) => { $row };
    (row json $row:ty) => { sqlx::types::Json<$row> };
    (row $shape:ident $row:ty) => { $row };
    (one $rows:expr) => { $rows.next().ok_or(sqlx::Error::RowNotFound)? };
    (json $rows:expr) => { shape!(one $rows).map(|json| json.0) };
    (maybe $rows:expr) => { $rows.next().transpose() };
    (all $rows:expr) => { $rows.collect() };
}

/// A statement that returns a query's rows as one JSON array, for a table on a terminal.
macro_rules! as_array {
    ($query:literal) => {
        concat!("select coalesce(json_agg(found), '[]') from (", $query, ") as found")
    };
}
