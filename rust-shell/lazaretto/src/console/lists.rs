//! Finding files, and the two queues of those that wait for a person.

use askama::Template;
use axum::extract::State;
use axum::extract::rejection::FormRejection;
use axum::http::Uri;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;
use uuid::Uuid;

use super::files::Action;
use super::{Refusal, Session, next_page, render, submitted, words};
use crate::api::extract::Params;
use crate::api::{Api, Problem};
use crate::db::quarantine::console;
use crate::db::quarantine::files::File;

const MOST_AT_ONCE: usize = 50;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Queue {
    ToReview,
    ToDecide,
}

impl Queue {
    pub fn code(self) -> &'static str {
        match self {
            Self::ToReview => "to_review",
            Self::ToDecide => "to_decide",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::ToReview => "To review",
            Self::ToDecide => "Held",
        }
    }
}

#[derive(Deserialize)]
pub struct Counts {
    to_review: u64,
    to_decide: u64,
    most: u64,
}

impl Counts {
    pub fn of(&self, queue: &Queue) -> String {
        let count = if *queue == Queue::ToReview { self.to_review } else { self.to_decide };
        format!("{}{}", words::count(count.min(self.most)), if count > self.most { "+" } else { "" })
    }
}

/// It goes along from page to page, in the query, while someone works through a queue.
#[derive(Default, Deserialize)]
pub struct Filter {
    pub queue: Option<Queue>,
    search: Option<String>,
    folder: Option<String>,
    uploader: Option<String>,
    metadata: Option<String>,
    show: Option<String>,
    cursor: Option<String>,
    /// The file that was just decided on.
    pub done: Option<Uuid>,
    /// How many were just decided on at once.
    decided: Option<usize>,
    after: Option<Uuid>,
}

impl Filter {
    fn terms(&self) -> [Option<&str>; 4] {
        [&self.search, &self.folder, &self.uploader, &self.metadata]
            .map(|term| term.as_deref().filter(|term| !term.is_empty()))
    }

    fn is_narrowed(&self) -> bool {
        self.terms().iter().any(Option::is_some) || self.show.is_some() || self.cursor.is_some()
    }

    /// The queue and its search, with the question mark. Empty outside a queue.
    pub fn query(&self) -> String {
        let Some(queue) = self.queue else { return String::new() };
        let terms = ["search", "folder", "uploader", "metadata"].into_iter().zip(self.terms());
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.append_pair("queue", queue.code()).extend_pairs(terms.filter_map(|(name, term)| Some((name, term?))));
        format!("?{}", query.finish())
    }

    /// The address of the queue's next file, or at its end that of the queue.
    pub async fn next(&self, api: &Api, session: &Session, after: Option<Uuid>) -> Result<String, Problem> {
        let queue = self.queue.ok_or_else(|| Problem::invalid_parameter("This address names no queue."))?;
        let [search, folder, uploader, metadata] = self.terms();
        let next = console::next(&api.db, search, folder, queue.code(), after, &session.caller, uploader, metadata);
        Ok(next.await?.map_or("/console/queue".into(), |id| format!("/console/files/{id}")) + &self.query())
    }

    /// The file that was just decided on, if this person may still see it.
    pub async fn done(&self, api: &Api, session: &Session) -> Option<File> {
        crate::db::quarantine::files::show(&api.db, self.done?, &session.caller).await.ok()
    }
}

#[derive(Deserialize)]
struct Listed {
    items: Vec<Row>,
    next: Option<String>,
}

#[derive(Deserialize)]
struct Row {
    file: File,
    standing: String,
}

#[derive(Template)]
#[template(path = "files.html")]
struct ListPage {
    session: Option<Session>,
    filter: Filter,
    rows: Vec<Row>,
    next: Option<String>,
    queue: Option<(Queue, Counts)>,
    done: Option<File>,
    refusal: Option<Refusal>,
    /// What was typed and ticked in a form that was refused.
    reason: String,
    chosen: Vec<Uuid>,
}

impl ListPage {
    async fn load(api: &Api, session: Session, filter: Filter, uri: &Uri) -> Result<Self, Problem> {
        let [search, folder, uploader, metadata] = filter.terms();
        let (show, cursor) = (filter.queue.map(Queue::code).or(filter.show.as_deref()), filter.cursor.as_deref());
        let Listed { items, next } =
            console::files(&api.db, search, folder, show, cursor, &session.caller, uploader, metadata).await?;
        let queue = match filter.queue {
            Some(queue) => Some((queue, console::queues(&api.db, &session.caller).await?)),
            None => None,
        };
        let next = match filter.queue {
            Some(_) => next.map(|cursor| format!("{}&cursor={cursor}", &filter.query()[1..])),
            None => next_page(uri, next.as_deref()),
        };
        let done = filter.done(api, &session).await;
        let session = session.with_names(api, items.iter().map(|row| row.file.uploaded_by.clone()).collect()).await?;
        let (reason, chosen) = Default::default();
        Ok(Self { session: Some(session), filter, rows: items, next, queue, done, refusal: None, reason, chosen })
    }

    fn may_choose(&self) -> bool {
        let right = |queue| if queue == Queue::ToReview { "decide" } else { "override" };
        self.session.as_ref().zip(self.filter.queue).is_some_and(|(session, queue)| session.may(right(queue)))
    }

    fn is_chosen(&self, file: &File) -> bool {
        self.chosen.contains(&file.id)
    }
}

pub async fn files(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Params(filter): Params<Filter>,
    uri: Uri,
) -> Result<Response, Problem> {
    Ok(render(ListPage::load(&api, session, filter, &uri).await?))
}

pub async fn queue(
    api: State<Api>,
    session: Extension<Session>,
    Params(mut filter): Params<Filter>,
    uri: Uri,
) -> Result<Response, Problem> {
    filter.queue.get_or_insert(Queue::ToReview);
    files(api, session, Params(filter), uri).await
}

pub async fn next(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Params(filter): Params<Filter>,
) -> Result<Redirect, Problem> {
    Ok(Redirect::to(&filter.next(&api, &session, filter.after).await?))
}

/// Each file is decided by itself, at the revision that the list showed, so one that has changed holds up no other.
pub async fn decide_several(
    State(api): State<Api>,
    Extension(session): Extension<Session>,
    Params(mut filter): Params<Filter>,
    uri: Uri,
    form: Result<Form<Vec<(String, String)>>, FormRejection>,
) -> Result<Response, Problem> {
    filter.queue.get_or_insert(Queue::ToReview);
    let fields = submitted(form)?;
    let field = |name| fields.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value);
    let action = match field("decision") {
        "accept" => Some(Action::Accept),
        "reject" => Some(Action::Reject),
        "refuse" => Some(Action::Refuse),
        "" => None,
        _ => return Err(Problem::invalid_parameter("Several files at once can be accepted, rejected or refused.")),
    };
    // A box that is ticked has the file's id as its name, and its revision as its value.
    let chosen: Vec<(Uuid, i32)> =
        fields.iter().filter_map(|(id, revision)| Some((id.parse().ok()?, revision.parse().ok()?))).collect();
    let (mut left, mut refusal) = (Vec::new(), None);
    if let (Some(action), 1..=MOST_AT_ONCE) = (action, chosen.len()) {
        for &(id, revision) in &chosen {
            if let Err(problem) = action.take(&api, &session, id, revision, field("reason")).await {
                left.push(id);
                refusal.get_or_insert(Refusal::from(problem));
            }
        }
        if let Some(Refusal { detail, .. }) = &mut refusal {
            let (done, all) = (chosen.len() - left.len(), chosen.len());
            *detail = format!("Decided: {done} of {all}. Of the rest, the first gave this: {detail}");
        }
    } else {
        left.extend(chosen.iter().map(|(id, _)| id));
        let detail = format!("Tick 1 to {MOST_AT_ONCE} files, and then choose a decision.");
        refusal = Some(Problem::invalid_parameter(detail).into());
    }
    let Some(refusal) = refusal else {
        let queue = format!("/console/queue{}&decided={}", filter.query(), chosen.len());
        return Ok(Redirect::to(&queue).into_response());
    };
    let (page, reason) = (ListPage::load(&api, session, filter, &uri).await?, field("reason").to_owned());
    Ok((refusal.status, render(ListPage { refusal: Some(refusal), reason, chosen: left, ..page })).into_response())
}
