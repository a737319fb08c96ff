"""Checks a tenant's export and its receipts against an RFC 6962 library that Lazaretto does not ship.

The arguments are a folder with `<tenant>.ndjson` for every tenant and a file of receipts, one on each line.
"""

import base64
import json
import pathlib
import struct
import sys

from pymerkle import InmemoryTree


def path(tree, index):
    """The library's proof also has the leaf itself, in one of its first two places."""
    hashes = [node.hex() for node in tree.prove_inclusion(index + 1).path]
    hashes.remove(tree.get_leaf(index + 1).hex())
    return hashes


trees, top = {}, InmemoryTree(algorithm="sha256")
for export in sorted(pathlib.Path(sys.argv[1]).glob("*.ndjson"), key=lambda export: export.stem):
    tree = trees[export.stem] = InmemoryTree(algorithm="sha256")
    for event in map(json.loads, export.read_text().splitlines()[1:-1]):
        position = struct.pack(">iiq", event["epoch"], event["shard"], event["seq"])
        tree.append_entry(position + bytes.fromhex(event["event_hash"]))
    top.append_entry(struct.pack(">q", tree.get_size()) + tree.get_state() + export.stem.encode())

receipts = [json.loads(line) for line in pathlib.Path(sys.argv[2]).read_text().splitlines()]
for receipt in receipts:
    manifest = json.loads(base64.urlsafe_b64decode(receipt["anchor"].split(".")[1] + "=="))
    assert manifest["trees"] == {"count": len(trees), "root": top.get_state().hex()}
    tree = trees[receipt["tree"]["tenant"]]
    assert receipt["tree"]["root"] == tree.get_state().hex()
    assert receipt["tree"]["path"] == path(top, receipt["tree"]["leaf"])
    for event in receipt["events"]:
        assert event["path"] == path(tree, event["leaf"])
print(len(receipts))
