//! Lists and reads the files to import. It only ever reads.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::Result;
use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use lazaretto_anchors::{BucketLocation, Location, Misconfigured, Unreachable, s3, settings};
use tokio_util::io::ReaderStream;

pub enum Source {
    Folder(PathBuf),
    Bucket { address: String, bucket: s3::Bucket },
}

pub struct Entry {
    /// From the source's root, with `/`.
    pub path: String,
    /// The size and the time of the last change, or why it is no file that can be imported.
    pub state: Result<(u64, u128), String>,
}

impl Source {
    /// A bucket is reached as the `LAZARETTO_IMPORT_*` variables say, or with none of them like the store.
    pub fn open(given: &str, store: &Location) -> Result<Self> {
        if !given.starts_with("s3://") {
            let folder = Path::new(given).canonicalize().ok().filter(|path| path.is_dir());
            return Ok(Self::Folder(folder.ok_or_else(|| Misconfigured(format!("{given} is not a folder")))?));
        }
        let address = given.trim_end_matches('/').to_owned();
        let variables = settings::variables().chain([("LAZARETTO_IMPORT".to_owned(), address.clone())]);
        let bucket = match (Location::read(&mut settings::Source::new(None, variables)?, "import")?, store) {
            (
                Some(Location::Bucket(BucketLocation { name, prefix, endpoint: None, region: None, keys: None })),
                Location::Bucket(ours),
            ) => BucketLocation { name, prefix, ..ours.clone() },
            (Some(Location::Bucket(bucket)), _) => bucket,
            _ => return Err(settings::missing("import").into()),
        };
        Ok(Self::Bucket { address, bucket: s3::Bucket::new(&bucket) })
    }

    pub fn address(&self) -> String {
        match self {
            Self::Folder(folder) => folder.display().to_string(),
            Self::Bucket { address, .. } => address.clone(),
        }
    }

    /// Whether something written at `place` would be written into the source.
    pub fn contains(&self, place: &Location) -> bool {
        match (self, place) {
            (Self::Folder(folder), Location::Folder(path)) => {
                path.canonicalize().is_ok_and(|path| path.starts_with(folder))
            }
            (Self::Bucket { address, .. }, Location::Bucket(bucket)) => {
                format!("s3://{}/{}/", bucket.name, bucket.prefix).starts_with(&format!("{address}/"))
            }
            _ => false,
        }
    }

    pub fn entries(&self) -> BoxStream<'_, Result<Entry>> {
        match self {
            Self::Folder(folder) => {
                let found = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
                stream::iter(found.filter_map(|found| local_entry(folder, found)).map(Ok)).boxed()
            }
            Self::Bucket { address, bucket } => bucket
                .objects("")
                .try_filter_map(async |object| {
                    let marks_a_folder = object.size == 0 && (object.path.is_empty() || object.path.ends_with('/'));
                    let state = Ok((object.size, object.stored_at.timestamp_millis() as u128));
                    Ok((!marks_a_folder).then_some(Entry { path: object.path, state }))
                })
                .map_err(move |failure| Unreachable(format!("cannot list {address}: {failure}")).into())
                .boxed(),
        }
    }

    pub async fn read(&self, path: &str) -> Result<BoxStream<'static, Result<Bytes>>> {
        Ok(match self {
            Self::Folder(folder) => {
                ReaderStream::with_capacity(tokio::fs::File::open(folder.join(path)).await?, 256 << 10)
                    .err_into()
                    .boxed()
            }
            Self::Bucket { bucket, .. } => bucket.get(path, None, 0..u64::MAX).await?.chunks().err_into().boxed(),
        })
    }
}

fn local_entry(root: &Path, found: Result<walkdir::DirEntry, walkdir::Error>) -> Option<Entry> {
    let (path, metadata) = match found {
        Ok(entry) => (entry.path().to_owned(), entry.metadata()),
        Err(error) => (error.path().unwrap_or(root).to_owned(), Err(error)),
    };
    let path = path.strip_prefix(root).unwrap_or(&path);
    let state = match metadata {
        Ok(metadata) if metadata.is_dir() => return None,
        Err(error) => Err(error.to_string()),
        Ok(_) if path.to_str().is_none() => Err("its path is not UTF-8".to_owned()),
        Ok(metadata) if !metadata.is_file() => Err("it is a link or a special file".to_owned()),
        Ok(metadata) => {
            let changed = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            Ok((metadata.len(), changed.unwrap_or_default().as_millis()))
        }
    };
    Some(Entry { path: path.to_string_lossy().into_owned(), state })
}
