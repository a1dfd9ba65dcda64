"""The claims that a call was refused before anything was sent (§5.15)."""

from conformkit.suites.openarmature.assertions.wire import wire_requests

CLAIMS = {
    "no_embed_request_issued": wire_requests.where(operation="embed").count().equals(0),
    "no_rerank_request_issued": wire_requests.where(operation="rerank").count().equals(0),
}
