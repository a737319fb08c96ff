"""Uploads a file with tuspy: client.py ENDPOINT KEY FILE. It pauses after two chunks, and resumes when run again."""

import hashlib
import sys
from pathlib import Path

from tusclient.client import TusClient

endpoint, key, name = sys.argv[1:]
file, saved_path = Path(name), Path(name + ".url")
client = TusClient(endpoint + "/v1/uploads", headers={"Authorization": f"Bearer {key}"})
options = {"chunk_size": 700_000, "upload_checksum": True}

if saved_path.exists():
    uploader = client.uploader(name, url=endpoint + saved_path.read_text(), **options)
    print(uploader.offset)
    uploader.upload()
else:
    metadata = {"filename": file.name, "folder": "case-1", "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
    uploader = client.uploader(name, metadata=metadata, **options)
    uploader.upload_chunk()
    uploader.upload_chunk()
    saved_path.write_text(uploader.url.removeprefix(endpoint))
    print(uploader.url.rsplit("/", 1)[1])
