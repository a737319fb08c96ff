//! Why a request failed, after its retries.

use std::error::Error;
use std::io;

use aws_sdk_s3::error::{ProvideErrorMetadata, SdkError};
use itertools::Itertools;

#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub struct Failure {
    /// None if the store gave no answer.
    pub(super) status: Option<u16>,
    pub(super) at_delete_marker: bool,
    code: String,
    text: String,
}

impl Failure {
    pub(super) fn new(text: impl ToString) -> Self {
        Self { status: None, at_delete_marker: false, code: String::new(), text: text.to_string() }
    }

    /// Says what was being done, and which right it takes if that is what was missing.
    pub(super) fn doing(mut self, what: &str, right: &str) -> Self {
        self.text = format!("cannot {what}: {}", self.text.trim_end_matches('.'));
        if self.is_locked() {
            self.text += ". Object Lock keeps it until its retention or legal hold ends";
        } else if self.code == "AccessDenied" {
            self.text += &format!(". Allow these credentials {right}");
        }
        self
    }

    pub fn is_absent(&self) -> bool {
        self.status == Some(404) && self.code != "NoSuchBucket"
    }

    pub fn is_denied(&self) -> bool {
        self.status == Some(403)
    }

    /// The store lacks the call, or took it for another and answered that.
    pub fn is_unsupported(&self) -> bool {
        matches!(self.status, Some(200 | 400 | 405 | 501))
    }

    /// No code tells a lock from a missing right, so this goes by the words of MinIO and of AWS.
    pub fn is_locked(&self) -> bool {
        self.text.contains("WORM protected") || self.text.contains("protected by object lock")
    }
}

impl<E: ProvideErrorMetadata + Error + 'static> From<SdkError<E>> for Failure {
    fn from(error: SdkError<E>) -> Self {
        // An answer that broke off says nothing about what the store can do.
        let answer = error.raw_response().filter(|_| matches!(error, SdkError::ServiceError(_)));
        let (status, code) = (answer.map(|answer| answer.status().as_u16()), error.code().unwrap_or_default());
        let text = match status {
            Some(status) if status >= 300 => format!("{status} {code} {}", error.message().unwrap_or_default()),
            _ => std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source()).join(": "),
        };
        let at_delete_marker = answer.is_some_and(|answer| answer.headers().get("x-amz-delete-marker") == Some("true"));
        Self { status, at_delete_marker, code: code.to_owned(), text: text.trim_end().to_owned() }
    }
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> Self {
        Self::new(if failure.is_absent() { io::ErrorKind::NotFound } else { io::ErrorKind::Other }, failure)
    }
}
