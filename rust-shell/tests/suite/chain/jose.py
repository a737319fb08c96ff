"""Verifies each JWS given with a library that Lazaretto does not ship, and prints its key's thumbprint."""

import sys

from jwcrypto import jwk, jws

for text in sys.argv[1:]:
    token = jws.JWS.from_jose_token(text)
    key = jwk.JWK(**token.jose_header["jwk"])
    token.verify(key, alg="ES256")
    print(key.thumbprint())
