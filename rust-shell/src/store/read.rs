//! Reads an object as whole blocks.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use object_store::{GetOptions, GetResultPayload};
use tokio::io::AsyncReadExt;
use tokio_util::io::StreamReader;

use super::{BLOCK, Error, Store, path, unreachable};

/// Every block but the last has exactly `BLOCK` bytes.
pub type Blocks = BoxStream<'static, Result<Bytes, Error>>;

impl Store {
    /// The object's present size, and as much of `range` as it has. An error ends the stream.
    pub async fn blocks(&self, key: &str, range: Range<u64>) -> Result<(u64, Blocks), Error> {
        let options = GetOptions { range: (range.start > 0).then(|| range.clone().into()), ..GetOptions::default() };
        let object = match self.objects.get_opts(&path(key)?, options).await {
            Ok(object) => object,
            // Stores refuse a range that starts past the end, each in its own words.
            Err(_) if range.start > 0 && self.size(key).await? <= range.start => return Err(Error::Altered),
            Err(error) => return Err(self.explain(error).await),
        };
        let length = range.end.min(object.meta.size).saturating_sub(range.start);
        let sizes = stream::iter((0..length).step_by(BLOCK as usize)).map(move |start| (length - start).min(BLOCK));
        let blocks = match object.payload {
            // The library's own stream would hop threads for every 8 KiB.
            GetResultPayload::File(mut file, _) => {
                file.seek(SeekFrom::Start(range.start)).map_err(unreachable)?;
                let file = Arc::new(file);
                sizes.then(move |size| read_file(file.clone(), size)).boxed()
            }
            GetResultPayload::Stream(body) => {
                let reader = StreamReader::new(body.map_err(std::io::Error::other));
                stream::try_unfold((sizes, reader), async |(mut sizes, mut reader)| {
                    let Some(size) = sizes.next().await else { return Ok(None) };
                    let mut block = vec![0; size as usize];
                    reader.read_exact(&mut block).await?;
                    Ok(Some((block, (sizes, reader))))
                })
                .boxed()
            }
        };
        Ok((object.meta.size, blocks.map_ok(Bytes::from).map_err(unreachable).boxed()))
    }
}

async fn read_file(file: Arc<std::fs::File>, size: u64) -> std::io::Result<Vec<u8>> {
    // Allocated here, because the allocator keeps freed memory for each of the many blocking threads.
    let mut block = vec![0; size as usize];
    tokio::task::spawn_blocking(move || (&*file).read_exact(&mut block).map(|()| block)).await?
}
