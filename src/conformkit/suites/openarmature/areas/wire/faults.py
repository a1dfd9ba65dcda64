"""Faults in how any provider addresses its requests."""

from typing import Any

from conformkit.armature._http import endpoint
from conformkit.armature._http.endpoint import Endpoint
from conformkit.audit.faults import Fault, around
from conformkit.suites.openarmature.audit.stand_ins import then


def _put(request: Any) -> Any:
    request.method = "PUT"
    return request


FAULTS = (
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
