"""Tells schemathesis that the body of a tus PATCH is plain bytes."""

import schemathesis

schemathesis.serializer.alias("application/offset+octet-stream", "application/octet-stream")
