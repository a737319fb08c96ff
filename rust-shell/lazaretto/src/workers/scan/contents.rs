//! Follows the unpacker's report on a file, and sends clamd the parts that it hands back.

use bytes::Bytes;
use futures::future::OptionFuture;
use lazaretto_clamd::reply::Reply as Line;
use lazaretto_clamd::{Instream, Session};
use lazaretto_unpack::Part;
use lazaretto_unpack::{Event, Fault, Limits, SMALL, Summary, Unpacker, Wanted, bundle, wrapping};
use tokio::time::{Instant, timeout_at};
use uuid::Uuid;

use crate::db::quarantine::scanning::{Answer, Contents, Reply, SeenPart};

/// The most small parts that share one scan.
const BUNDLE: usize = 64;
/// With a member of this name, the signatures `Lazaretto.OnlyAlert.*` match clamd's record of a scan.
const SECOND_SCAN: &str = "Lazaretto.SecondScan";

pub struct PartScanner<'p> {
    pub file_id: Uuid,
    pub unpacker: &'p mut Unpacker,
    pub limits: Limits,
    pub deadline: Instant,
}

impl PartScanner<'_> {
    /// Reads the unpacker's report on the current file. `whole` is clamd's answer for its `size` bytes.
    pub async fn finish(
        &mut self,
        whole: &mut Answer,
        size: u64,
        mut wanted: Wanted,
        mut clamd: Option<&mut Session>,
    ) -> Result<Contents, Fault> {
        let (summary, mut parts) = self.follow(clamd.as_deref_mut(), &[], wanted == Wanted::Doubtful).await?;
        // clamd gives one name for a scan, and no path. Only a scan of each part by itself shows which part it meant,
        // and whether that name hid another.
        let hides_nothing = [&*whole].into_iter().chain(parts.iter().flat_map(|part| &part.answer)).all(hides_nothing);
        if clamd.is_some() && wanted != Wanted::All && !hides_nothing && parts.iter().any(|part| part.answer.is_none())
        {
            wanted = Wanted::All;
            self.unpacker.walk(self.limits, wanted).await?;
            let (_, again) = self.follow(clamd.as_deref_mut(), &parts, false).await?;
            // The two walks differ only if one met the time limit, and then neither may be dropped.
            let same = parts.iter().zip(&again).take_while(|(first, second)| first.part == second.part).count();
            parts = again.into_iter().chain(parts.split_off(same)).collect();
        }
        if let Some(clamd) = clamd {
            self.scan_alerts_again(clamd, Wanted::File, vec![(size, None, Some(whole))]).await?;
            let answers = parts.iter_mut().map(|seen| (seen.part.size_bytes, Some(&seen.part), seen.answer.as_mut()));
            self.scan_alerts_again(clamd, wanted, answers.collect()).await?;
        }
        Ok(Contents::new(summary, parts))
    }

    /// An alert may hide a limit that ended the scan, so what raised one gets a second scan, which can show that clamd
    /// reached the end. `parts` has the size, the report and the answer of each part that the walk will give.
    async fn scan_alerts_again(
        &mut self,
        clamd: &mut Session,
        wanted: Wanted,
        mut parts: Vec<(u64, Option<&Part>, Option<&mut Answer>)>,
    ) -> Result<(), Fault> {
        for (.., answer) in &mut parts {
            answer.take_if(|answer| !is_alert(answer));
        }
        if parts.iter().all(|(.., answer)| answer.is_none()) {
            return Ok(());
        }
        self.unpacker.walk(self.limits, wanted).await?;
        let mut parts = parts.into_iter();
        loop {
            let (size, expected, first) = parts.next().unwrap_or_default();
            let [before, after] = wrapping(SECOND_SCAN, size);
            let mut stream = if first.is_some() && clamd.is_usable() { Some(clamd.instream().await) } else { None };
            self.send(&mut stream, &before).await?;
            let (mut event, mut sent) = (self.unpacker.next().await?, 0);
            while let Event::Bytes(bytes) = &event {
                self.send(&mut stream, bytes).await?;
                sent += bytes.len() as u64;
                event = self.unpacker.next().await?;
            }
            self.send(&mut stream, &after).await?;
            let second = OptionFuture::from(stream.map(|stream| answer(self.file_id, stream, self.deadline))).await;
            let Event::Part(part) = event else { return Ok(()) };
            if let Some(first) = first.filter(|_| sent == size && expected.is_none_or(|expected| *expected == part)) {
                *first = after_second_scan(first, second.unwrap_or(Answer::plain(Reply::Unsent)));
            }
        }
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
        let shared = small.len() > 1 && self.passes(clamd, &bundle(small.iter().map(|(_, bytes)| &bytes[..]))).await;
        for (place, bytes) in small {
            parts[place].answer = Some(if shared { Answer::plain(Reply::Ok) } else { self.scan(clamd, &bytes).await });
        }
    }

    async fn passes(&self, clamd: &mut Session, bytes: &[u8]) -> bool {
        let first = self.scan(clamd, bytes).await;
        if !is_alert(&first) {
            return first.answer == Reply::Ok;
        }
        let [before, after] = wrapping(SECOND_SCAN, bytes.len() as u64);
        is_only_alert(&self.scan(clamd, &[&before, bytes, &after].concat()).await)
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

fn hides_nothing(answer: &Answer) -> bool {
    answer.answer == Reply::Ok || is_alert(answer)
}

/// A match that does not end the scan, and matters only for an opaque container. The unpacker hands each of those back.
fn is_alert(answer: &Answer) -> bool {
    let starts = ["Heuristics.Lazaretto.", "Heuristics.Encrypted.Lazaretto.", "Heuristics.Phishing."];
    answer.signature.as_ref().is_some_and(|name| starts.iter().any(|start| name.starts_with(start)))
}

fn is_only_alert(answer: &Answer) -> bool {
    answer.signature.as_ref().is_some_and(|name| name.starts_with("Lazaretto.OnlyAlert."))
}

/// A file can forge clamd's record and so end a first scan with `OnlyAlert`. The name says which scan gave it.
fn after_second_scan(first: &Answer, second: Answer) -> Answer {
    match second.answer {
        Reply::Ok => first.clone(),
        _ if is_only_alert(&second) => {
            Answer { signature: second.signature.map(|name| format!("Second.{name}")), ..second }
        }
        _ => second,
    }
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
