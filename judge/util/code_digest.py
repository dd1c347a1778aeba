"""A digest of the code that decides a result."""

import functools
import hashlib

from judge.config import PACKAGE_ROOT

# These present or store results. Every other package is hashed, so that a new one is included by default.
_EXCLUDED_PACKAGES = frozenset(
    ("authoring", "builtin", "cli", "client", "course", "notebook", "practice", "rendering", "server")
)


@functools.cache
def compute_code_digest() -> str:
    """Return a hex digest that changes with the judging code, and does not depend on line endings."""
    digest = hashlib.sha256()
    for parts in sorted(path.relative_to(PACKAGE_ROOT).parts for path in PACKAGE_ROOT.rglob("*.py")):
        if parts[0] not in _EXCLUDED_PACKAGES:
            source = PACKAGE_ROOT.joinpath(*parts).read_text(encoding="utf-8")
            digest.update(f"{'/'.join(parts)}\0{source}\0".encode())
    return digest.hexdigest()
