"""Content hashes of templates and of rendered messages (prompt-management §3, §3.1, §4)."""

import hashlib
import json
from collections.abc import Sequence

from pydantic import BaseModel


def content_hash(content: str | Sequence[BaseModel]) -> str:
    """SHA-256 over JSON with sorted keys. Null fields are left out, so a new optional field changes no hash."""
    data = (
        content if isinstance(content, str) else [part.model_dump(mode="json", exclude_none=True) for part in content]
    )
    canonical = json.dumps(data, sort_keys=True, separators=(",", ":"))
    return f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"
