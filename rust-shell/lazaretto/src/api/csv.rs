//! A whole search as CSV, read page by page while it is sent.

use axum::body::Body;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::Problem;
use super::extract::Params;
use super::shares::Shares;

/// Small enough that a page of the largest events is not much memory.
pub const PAGE: Option<i32> = Some(200);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FormatParams {
    /// With `csv`, the answer has every match, and no pages
    #[param(inline)]
    format: Option<Format>,
}

#[derive(Deserialize, PartialEq, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Json,
    Csv,
}

pub fn is_wanted(uri: &Uri) -> Result<bool, Problem> {
    let Params(FormatParams { format }) = Params::read(uri, |key, value| key == "format" && !value.is_empty())?;
    Ok(format == Some(Format::Csv))
}

/// `page` gives `{"items", "next"}` for a cursor. A refusal of the first page is an answer, and a later failure breaks
/// the connection.
pub async fn export<Page: Future<Output = sqlx::Result<Value>> + Send + 'static>(
    name: &str,
    columns: &'static [&'static str],
    page: impl Fn(Option<String>) -> Page + Send + 'static,
) -> Result<Response, Problem> {
    let shares = Shares::current();
    let first = shares.in_turn(page(None)).await?;
    let pages = stream::try_unfold((Some(first), None, page), move |(ready, cursor, page)| {
        let (shares, next) = (shares.clone(), cursor.map(|cursor| page(Some(cursor))));
        async move {
            let found: Value = match (ready, next) {
                (Some(found), _) => found,
                (_, Some(next)) => shares.in_turn(next).await.map_err(|problem| problem.code())?,
                _ => return Ok::<_, &str>(None),
            };
            let items = found["items"].as_array().into_iter().flatten();
            let text = lines(items.map(|item| columns.iter().map(|column| cell(&item[column])).collect()));
            Ok(Some((text, (None, found["next"].as_str().map(str::to_owned), page))))
        }
    });
    // Without the byte order mark, Excel does not read UTF-8.
    let head = ["\u{feff}".into(), lines([columns.iter().map(|column| column.to_string()).collect()])].concat();
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.csv\"")),
    ];
    Ok((headers, Body::from_stream(stream::iter([Ok(head)]).chain(pages))).into_response())
}

fn lines(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    // Every cell is quoted, because some spreadsheets also split at a semicolon.
    let mut style = csv::WriterBuilder::new();
    let mut out = style.terminator(csv::Terminator::CRLF).quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    rows.into_iter().for_each(|row| out.write_record(row).expect("a vector takes any bytes"));
    out.into_inner().expect("a vector takes any bytes")
}

/// An apostrophe keeps a spreadsheet from taking the text for a formula.
fn cell(value: &Value) -> String {
    let starts_formula = ['=', '+', '-', '@', '\u{ff1d}', '\u{ff0b}', '\u{ff0d}', '\u{ff20}'];
    match value {
        Value::Null => String::new(),
        Value::String(text)
            if text.trim_start().starts_with(starts_formula) || text.starts_with(['\t', '\r', '\'']) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
