#!/usr/bin/env python3
"""Print tika.txt: `import_tika.py tika-mimetypes.xml formats.rs`, with the formats.rs of the file-format crate."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

# Tika's other parents say how a format is built: a docx is a ZIP, and HEIF is QuickTime. No list means that.
PARENTS = [
    "application/ogg",
    "application/xml",
    "audio/ogg",
    "image/heif",
    "image/heif-sequence",
    "image/x-portable-anymap",
    "text/plain",
    "video/mp4",
    "video/x-ms-asf",
]
# These run code, embed files or are another medium, so whoever lists the parent does not mean them.
NOT_MEANT = [
    "application/rtf",
    "audio/mp4",
    "image/svg+xml",
    "text/x-clojure",
    "text/x-lua",
    "text/x-perl",
    "text/x-python",
    "text/x-ruby",
    "text/x-tcl",
]

table, formats = sys.argv[1:]
sources = [Path(formats), *(path for path in Path(__file__).parent.parent.glob("*.rs") if path.stem != "tests")]
detected = set(re.findall(r'"(\w+/[\w.+-]+)"', "".join(path.read_text() for path in sources)))

print("# Written by import_tika.py from Apache Tika's tika-mimetypes.xml, for the types that we detect.")
print("# Copyright The Apache Software Foundation. Licensed under the Apache License, Version 2.0.")
for entry in ElementTree.parse(table).iter("mime-type"):
    names = [entry.get("type"), *(alias.get("type") for alias in entry.iter("alias"))]
    parents = [parent.get("type") for parent in entry.iter("sub-class-of")]
    parents = [parent for parent in parents if parent in PARENTS and names[0] not in NOT_MEANT]
    if detected.intersection(names) and (parents or names[1:]):
        print(*names, *(["<", *parents] if parents else []))
