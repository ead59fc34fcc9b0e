"""Random secrets that are shown once and stored as hashes."""

import hashlib
import secrets


def new_secret() -> tuple[str, str]:
    """The secret, and the digest to store."""
    secret = secrets.token_hex(24)
    return secret, digest_of(secret)


def digest_of(secret: str) -> str:
    # 192 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
