"""Faults in how any provider addresses and fills its requests."""

import logging
from typing import Any

from conformkit.armature._http import endpoint, extras
from conformkit.armature._http.endpoint import Endpoint
from conformkit.audit.faults import Fault, around
from conformkit.suites.openarmature.audit.stand_ins import Real, then


def _put(request: Any) -> Any:
    request.method = "PUT"
    return request


def _merged_aloud(merge: Real, managed: list[str], extra: object) -> Any:
    logging.getLogger(extras.__name__).warning("ignoring the malformed extra %r", extra)
    return merge(managed, extra)


FAULTS = (
    Fault(
        "malformed-extra-logged",
        "Warns of an extra list that it ignores.",
        around(extras, "merge_additive", _merged_aloud, lambda _, extra: isinstance(extra, list) and 1 in extra),
    ),
    Fault("request-sent-by-put", "Sends a call with the method PUT.", around(Endpoint, "_posting", then(_put))),
    Fault(
        "route-without-version",
        "Leaves the `/v1` out of a call's route.",
        around(
            Endpoint,
            "_locate",
            then(lambda url: url.copy_with(path=url.path.removeprefix("/v1"))),
            lambda _, path: path.startswith("/v1/"),
        ),
    ),
    Fault(
        "key-without-scheme",
        "Sends the API key as the whole of `Authorization`, whatever the vendor.",
        around(endpoint, "_credentials", lambda _, key, _header: {"Authorization": key}, lambda key, _: key),
    ),
)
