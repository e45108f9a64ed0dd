"""A probe for load balancers and process managers."""

from apiflask import APIBlueprint
from flask import Response

from web.access import for_anyone
from web.api.openapi import replies
from web.api.responses import Health, json_response

blueprint = APIBlueprint("health", __name__, tag="Operations")


@blueprint.get("/healthz")
@blueprint.doc(operation_id="health", responses=replies(Health, "Searches can be served."))
@for_anyone
def health() -> Response:
    """Check that the server is ready"""
    # The app factory warms the knowledge base up, so a worker that replies at all is ready.
    return json_response(Health("ok"))
