"""The views of `/api/v1`. They authenticate by token and ignore cookies, so they are exempt from CSRF checks."""

from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from judge.server.api.openapi import build_openapi_document
from judge.server.api.schemas import AccountResponse, PendingResponse, ProblemResponse, SubmissionRequest
from judge.server.http import SiteRequest, build_json_response, parse_json_body
from judge.server.models import Person
from judge.server.submissions.model import SubmissionStatus
from judge.submission.detection import detect_problem


def _build_submission_response(request: SiteRequest, status: SubmissionStatus) -> HttpResponse:
    """Return the result's record, or status 202 with the URL to poll."""
    url = reverse("api-submission", args=[status.id])
    if status.result:
        response = build_json_response(request.access.redact_result(status.result, status.assignment_id))
        response["Content-Location"] = url
    else:
        response = build_json_response(PendingResponse(status.id), 202)
        response["Location"] = url
    return response


@csrf_exempt
@require_POST
def create_submission(request: SiteRequest) -> HttpResponse:
    """Judge the posted code on hidden cases."""
    body, access, service = parse_json_body(request, SubmissionRequest), request.access, request.submission_service
    source = body.to_source()
    problem = access.get_problem(body.problem) if body.problem else detect_problem(source, access.visible_problems)
    if source.read_error:  # there is no code to run or store
        return build_json_response(service.judge.submit(source, problem.id))
    status = service.submit(access, source, problem.id, explain=body.explain, key=body.key)
    return _build_submission_response(request, status)


@csrf_exempt
@require_safe
def get_submission(request: SiteRequest, submission_id: int) -> HttpResponse:
    """Return the record of an earlier submission."""
    row = request.access.get_submission(submission_id)
    return _build_submission_response(request, request.submission_service.get_status(row))


@csrf_exempt
@require_safe
def get_account(request: SiteRequest) -> HttpResponse:
    """Return the token's account. The API reports the owner of a single-user site as a student."""
    user = request.user
    return build_json_response(
        AccountResponse(user.username, Person.Role.STUDENT.value if user.is_owner else user.role)
    )


@csrf_exempt
@require_safe
def list_problems(request: SiteRequest) -> HttpResponse:
    """Return the visible problems in teaching order."""
    problems = []
    for problem in request.access.visible_problems.list_problems():
        config, terms = problem.config, request.access.get_terms(problem.id)
        notice = f"{terms.assignment.title}: {terms.describe()}" if terms else ""
        allows_explain = request.access.can_see_counterexample(problem.id)
        problems.append(
            ProblemResponse(problem.id, config.title, config.track, config.difficulty, notice, allows_explain)
        )
    return build_json_response(problems)


@csrf_exempt
@require_safe
def get_openapi_document(request: SiteRequest) -> HttpResponse:
    """Return the description of the API."""
    return build_json_response(build_openapi_document())
