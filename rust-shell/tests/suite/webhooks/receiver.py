"""A receiver that checks each delivery with the standardwebhooks package, and prints one line of JSON about it.

It is down, refusing connections, until it reads its secrets from standard input. It never answers its third request.
"""

import itertools
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

requests = itertools.count(1)


def verifies(secret, body, headers):
    try:
        Webhook(secret).verify(body, headers)
    except WebhookVerificationError:
        return False
    return True


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body, headers = self.rfile.read(int(self.headers["content-length"])), dict(self.headers)
        answers = next(requests) != 3
        report = {
            "id": self.headers["webhook-id"],
            "event": json.loads(body),
            "verified": all(verifies(secret, body, headers) for secret in secrets),
            "verified_when_altered": any(verifies(secret, body + b" ", headers) for secret in secrets),
            "answered": answers,
        }
        print(json.dumps(report), flush=True)
        if not answers:
            threading.Event().wait()
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Receiver, bind_and_activate=False)
server.server_bind()
print(server.server_port, flush=True)
secrets = sys.stdin.readline().split()
server.server_activate()
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.stdin.read()
