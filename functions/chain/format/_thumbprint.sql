create or replace function chain._thumbprint(p_jwk jsonb)
returns text
language sql
stable
as $$
    select chain._base64url(sha256(convert_to(chain._canonical(p_jwk), 'UTF8')));
$$;

comment on function chain._thumbprint(jsonb) is
'RFC 7638, for a JWK that has only its required members.';
