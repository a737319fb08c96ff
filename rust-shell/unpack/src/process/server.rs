//! The confined process: it takes a file, walks it when asked, forgets it, and waits for the next.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::ExitCode;

use super::{frames, sandbox};
use crate::blob::Fields;
use crate::report::Event;
use crate::scratch::{Scratch, Spool};
use crate::walk::{self, MAX_DEPTH};

/// The whole `main` of the unpacker. Call it before any other thread starts. It returns when its input ends.
pub fn serve(scratch: &Path) -> ExitCode {
    sandbox::close_inherited_descriptors();
    // The standard output would flush at every newline in a part.
    let Ok(output) = io::stdout().as_fd().try_clone_to_owned() else { return ExitCode::FAILURE };
    let mut output = BufWriter::with_capacity(2 * frames::MAX_BODY, File::from(output));
    let Err(error) = serve_files(scratch, &mut output) else { return ExitCode::SUCCESS };
    // If the client has gone, there is nobody left to tell.
    let _ = write(&mut output, frames::FAILED, error.to_string().as_bytes()).and_then(|()| output.flush());
    ExitCode::FAILURE
}

fn serve_files(folder: &Path, output: &mut impl Write) -> io::Result<()> {
    let scratch = Scratch::opened(folder, MAX_DEPTH as usize + 4)
        .map_err(|error| io::Error::other(format!("cannot make scratch files in {}: {error}", folder.display())))?;
    write(output, frames::READY, &serde_json::to_vec(&sandbox::confine())?)?;
    output.flush()?;

    let mut input = BufReader::with_capacity(frames::MAX_BODY, io::stdin().lock());
    let (mut arriving, mut file, mut body) = (Spool::new(&scratch), None, Vec::new());
    let mut password = None;
    while !input.fill_buf()?.is_empty() {
        let mut header = [0; frames::HEADER];
        input.read_exact(&mut header)?;
        body.resize(header.le_at(1, 4) as usize, 0);
        input.read_exact(&mut body)?;
        match header[0] {
            frames::BLOCK if file.is_none() => arriving.write_all(&body)?,
            frames::PASSWORD => password = Some(String::from_utf8_lossy(&body).into_owned()),
            frames::WALK => {
                let (limits, wanted) = serde_json::from_slice(&body)?;
                let file = match &mut file {
                    Some(file) => file,
                    none => none.insert(std::mem::replace(&mut arriving, Spool::new(&scratch)).finish()?),
                };
                walk::run(file, &scratch, limits, wanted, password.as_deref(), &mut |event| report(output, event))?;
                output.flush()?;
            }
            frames::FORGET => (arriving, file, password) = (Spool::new(&scratch), None, None),
            _ => return Err(io::Error::other("a request is out of place")),
        }
    }
    Ok(())
}

fn report(output: &mut impl Write, event: Event) -> io::Result<()> {
    match event {
        Event::Bytes(bytes) => write(output, frames::BYTES, &bytes),
        Event::Part(part) => write(output, frames::PART, &serde_json::to_vec(&part)?),
        Event::Done(summary) => write(output, frames::DONE, &serde_json::to_vec(&summary)?),
    }
}

fn write(output: &mut impl Write, tag: u8, body: &[u8]) -> io::Result<()> {
    output.write_all(&frames::header(tag, body))?;
    output.write_all(body)
}
