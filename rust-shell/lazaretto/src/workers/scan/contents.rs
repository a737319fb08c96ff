//! Follows the unpacker's report on a file, and sends clamd the parts that it hands back.

use lazaretto_clamd::reply::Reply as Line;
use lazaretto_clamd::{Instream, Session};
use lazaretto_unpack::{Event, Fault, Limits, Summary, Unpacker, Wanted};
use tokio::time::{Instant, timeout_at};
use uuid::Uuid;

use crate::db::quarantine::scanning::{Answer, Contents, Reply, SeenPart};

pub struct PartScanner<'p> {
    pub file_id: Uuid,
    pub unpacker: &'p mut Unpacker,
    pub limits: Limits,
    pub deadline: Instant,
}

impl PartScanner<'_> {
    /// Takes the report of the walk that is under way. `whole` is clamd's answer for the file itself.
    pub async fn finish(&mut self, whole: &Answer, mut clamd: Option<&mut Session>) -> Result<Contents, Fault> {
        let (summary, mut parts) = self.follow(clamd.as_deref_mut(), &[]).await?;
        // clamd gives one name for a scan, and no path. Only a scan of each part by itself shows which part it meant,
        // and whether that name hid another.
        let is_ok = |answer: &Answer| answer.answer == Reply::Ok;
        let all_ok = is_ok(whole) && parts.iter().flat_map(|part| &part.answer).all(is_ok);
        if clamd.is_some() && !all_ok && parts.iter().any(|part| part.answer.is_none()) {
            self.unpacker.walk(self.limits, Wanted::All).await?;
            let (_, again) = self.follow(clamd, &parts).await?;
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
    ) -> Result<(Summary, Vec<SeenPart>), Fault> {
        let mut parts: Vec<SeenPart> = Vec::new();
        loop {
            let answered = earlier.get(parts.len()).filter(|part| part.answer.is_some());
            let mut event = self.unpacker.next().await?;
            let has_bytes = matches!(event, Event::Bytes(_));
            let mut stream = match &mut clamd {
                Some(session) if has_bytes && answered.is_none() && session.is_usable() => {
                    Some(session.instream().await)
                }
                _ => None,
            };
            while let Event::Bytes(bytes) = &event {
                if let Some(sending) = &mut stream
                    && timeout_at(self.deadline, sending.send(bytes)).await.is_err()
                {
                    return Err(Fault::TimedOut);
                }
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
