"""Builds the OpenAPI document from the types that the API's views use."""

from typing import Any

import msgspec

from judge import __version__
from judge.results.model import Result
from judge.server.api.schemas import AccountResponse, ErrorResponse, PendingResponse, ProblemResponse, SubmissionRequest


def build_openapi_document() -> dict[str, Any]:
    """Return the OpenAPI 3.1 description of `/api/v1`."""
    body_types = (SubmissionRequest, Result, PendingResponse, AccountResponse, list[ProblemResponse], ErrorResponse)
    schemas, components = msgspec.json.schema_components(body_types, ref_template="#/components/schemas/{name}")
    request, result, pending, account, problems, error = ({"application/json": {"schema": item}} for item in schemas)

    def build_operation(summary: str, content: Any, **fields: Any) -> dict[str, Any]:
        responses = {
            "200": {"description": "Success.", "content": content},
            **({"202": {"description": "Not judged yet.", "content": pending}} if content is result else {}),
            "4XX": {"description": "Rejected, with the reason.", "content": error},
        }
        return {"summary": summary, "responses": responses, **fields}

    id_parameter = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer", "minimum": 0}}
    request_body = {"required": True, "content": request}
    return {
        "openapi": "3.1.0",
        "info": {"title": "layerjudge", "version": __version__},
        "servers": [{"url": "/api/v1"}],
        "security": [{"token": []}],
        "paths": {
            "/submissions": {"post": build_operation("Judge on hidden cases", result, requestBody=request_body)},
            "/submissions/{id}": {"get": build_operation("Get a result", result, parameters=[id_parameter])},
            "/problems": {"get": build_operation("List the problems in teaching order", problems)},
            "/account": {"get": build_operation("Get the token's account", account)},
        },
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }
