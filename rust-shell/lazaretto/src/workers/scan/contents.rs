//! Follows the unpacker's report on a file, and sends clamd the parts that it hands back.

use bytes::Bytes;
use lazaretto_clamd::reply::Reply as Line;
use lazaretto_clamd::{Instream, Session};
use lazaretto_unpack::{Event, Fault, Limits, SMALL, Summary, Unpacker, Wanted, bundle};
use tokio::time::{Instant, timeout_at};
use uuid::Uuid;

use crate::db::quarantine::scanning::{Answer, Contents, Reply, SeenPart};

/// The most small parts that share one scan.
const BUNDLE: usize = 64;

pub struct PartScanner<'p> {
    pub file_id: Uuid,
    pub unpacker: &'p mut Unpacker,
    pub limits: Limits,
    pub deadline: Instant,
}

impl PartScanner<'_> {
    /// Reads the unpacker's report on the current file. `whole` is clamd's answer for the file itself.
    pub async fn finish(
        &mut self,
        whole: &Answer,
        wanted: Wanted,
        mut clamd: Option<&mut Session>,
    ) -> Result<Contents, Fault> {
        let (summary, mut parts) = self.follow(clamd.as_deref_mut(), &[], wanted == Wanted::Doubtful).await?;
        // clamd gives one name for a scan, and no path. Only a scan of each part by itself shows which part it meant,
        // and whether that name hid another.
        let hides_nothing = [whole].into_iter().chain(parts.iter().flat_map(|part| &part.answer)).all(hides_nothing);
        if clamd.is_some() && wanted != Wanted::All && !hides_nothing && parts.iter().any(|part| part.answer.is_none())
        {
            self.unpacker.walk(self.limits, Wanted::All).await?;
            let (_, again) = self.follow(clamd, &parts, false).await?;
            // The two walks differ only if one met the time limit, and then neither may be dropped.
            let same = parts.iter().zip(&again).take_while(|(first, second)| first.part == second.part).count();
            parts = again.into_iter().chain(parts.split_off(same)).collect();
        }
        Ok(Contents::new(summary, parts))
    }

    /// A part that has its answer in the `earlier` report is not scanned again.
    async fn follow(
        &mut self,
        mut clamd: Option<&mut Session>,
        earlier: &[SeenPart],
        may_bundle: bool,
    ) -> Result<(Summary, Vec<SeenPart>), Fault> {
        let (mut parts, mut small) = (Vec::<SeenPart>::new(), Vec::new());
        loop {
            let answered = earlier.get(parts.len()).filter(|part| part.answer.is_some());
            let mut event = self.unpacker.next().await?;
            if small.len() == BUNDLE || matches!(event, Event::Done(_)) {
                self.scan_small(clamd.as_deref_mut(), std::mem::take(&mut small), &mut parts).await;
            }
            let mut first = None;
            if let Event::Bytes(bytes) = &event {
                first = Some(bytes.clone());
                event = self.unpacker.next().await?;
            }
            // An opaque container needs an answer of its own.
            if let (Some(bytes), Event::Part(part)) = (&first, &event)
                && may_bundle
                && bytes.len() <= SMALL
                && !part.opaque
            {
                small.push((parts.len(), bytes.clone()));
                parts.push(SeenPart { part: part.clone(), answer: Some(Answer::plain(Reply::Unsent)) });
                continue;
            }
            let has_bytes = first.is_some();
            let mut stream = match &mut clamd {
                Some(session) if has_bytes && answered.is_none() && session.is_usable() => {
                    Some(session.instream().await)
                }
                _ => None,
            };
            if let Some(bytes) = &first {
                self.send(&mut stream, bytes).await?;
            }
            while let Event::Bytes(bytes) = &event {
                self.send(&mut stream, bytes).await?;
                event = self.unpacker.next().await?;
            }
            let part = match event {
                Event::Done(summary) => return Ok((summary, parts)),
                Event::Part(part) => part,
                Event::Bytes(_) => unreachable!("the loop above takes them all"),
            };
            let answer = match (stream, answered) {
                (Some(stream), _) => Some(answer(self.file_id, stream, self.deadline).await),
                (None, Some(before)) if before.part == part => before.answer.clone(),
                (None, _) => has_bytes.then(|| Answer::plain(Reply::Unsent)),
            };
            parts.push(SeenPart { part, answer });
        }
    }

    /// Answers the `small` parts, each known by its place in `parts`: in one scan, or else one by one.
    async fn scan_small(&self, clamd: Option<&mut Session>, small: Vec<(usize, Bytes)>, parts: &mut [SeenPart]) {
        let Some(clamd) = clamd else { return };
        let shared = match small.len() {
            0 | 1 => false,
            _ => hides_nothing(&self.scan(clamd, &bundle(small.iter().map(|(_, bytes)| &bytes[..]))).await),
        };
        for (place, bytes) in small {
            parts[place].answer = Some(if shared { Answer::plain(Reply::Ok) } else { self.scan(clamd, &bytes).await });
        }
    }

    async fn scan(&self, clamd: &mut Session, bytes: &[u8]) -> Answer {
        if !clamd.is_usable() {
            return Answer::plain(Reply::Unsent);
        }
        let mut stream = clamd.instream().await;
        match timeout_at(self.deadline, stream.send(bytes)).await {
            Ok(()) => answer(self.file_id, stream, self.deadline).await,
            Err(_) => Answer::plain(Reply::Broken),
        }
    }

    async fn send(&self, stream: &mut Option<Instream<'_>>, bytes: &[u8]) -> Result<(), Fault> {
        let Some(stream) = stream else { return Ok(()) };
        timeout_at(self.deadline, stream.send(bytes)).await.map_err(|_| Fault::TimedOut)
    }
}

/// Whether clamd read to the end, and met at most an alert that matters only for an opaque container. The unpacker
/// hands each of those back.
fn hides_nothing(answer: &Answer) -> bool {
    answer.answer == Reply::Ok || answer.signature.as_ref().is_some_and(|name| name.starts_with("Lazaretto.OnlyAlert."))
}

pub async fn answer(file_id: Uuid, stream: Instream<'_>, deadline: Instant) -> Answer {
    match timeout_at(deadline, stream.finish()).await.unwrap_or(Err(lazaretto_clamd::Fault::TimedOut)) {
        Ok(Line::Ok) => Answer::plain(Reply::Ok),
        Ok(Line::Found(signature)) => Answer { answer: Reply::Found, signature: Some(signature) },
        Ok(Line::StreamLimit) => Answer::plain(Reply::StreamLimit),
        Ok(Line::Error) => Answer::plain(Reply::Error),
        Err(fault) => {
            tracing::warn!(file = %file_id, %fault, "scan broke");
            Answer::plain(Reply::Broken)
        }
    }
}
