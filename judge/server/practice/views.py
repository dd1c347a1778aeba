"""The home page and the problem page. The page's script receives fragments that replace its elements by id."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST, require_safe
from msgspec import to_builtins

from judge.course.grades.policy import is_answer
from judge.problem.problem_set import ProblemMetadata
from judge.rendering.result_view import build_result_view
from judge.results.model import Result
from judge.server.api.schemas import SubmissionRequest
from judge.server.assignments.model import AssignmentPhase
from judge.server.http import HttpError, SiteRequest, build_json_response, parse_json_body
from judge.server.practice import drafts
from judge.server.practice.services import WITHHELD_MESSAGE, SitePracticeService
from judge.server.submissions.model import SubmissionStatus

_MAX_HISTORY_ROWS = 50


def _open_service(request: SiteRequest) -> SitePracticeService:
    return SitePracticeService(request.access, request.submission_service.history)


def _build_panel_context(request: SiteRequest, problem: ProblemMetadata) -> dict[str, Any]:
    """Return the context of the templates in `panels/`."""
    panels = _open_service(request).get_panels(problem)
    attempts = [attempt for attempt in reversed(panels.state.attempts) if attempt.graded]
    return {
        "problem": problem,
        "panels": panels,
        "history": attempts[:_MAX_HISTORY_ROWS],
        "omitted_count": len(attempts[_MAX_HISTORY_ROWS:]),
        "backups": drafts.list_backups(request.user, problem.id),
        "withheld_message": WITHHELD_MESSAGE,
    }


def _build_result_context(request: SiteRequest, result: Result, source_text: str) -> dict[str, Any]:
    """Return the context for showing `result`, which must already be redacted."""
    view = build_result_view(result)
    can_explain = result.graded and view.has_failed_groups and request.access.can_see_counterexample(result.problem)
    return {"result_view": view, "source_text": source_text, "can_explain": can_explain}


def _render_fragments(request: SiteRequest, context: dict[str, Any], **extra_context: Any) -> HttpResponse:
    return render(request, "judge/fragments.html", context | extra_context)


@require_safe
def show_home(request: SiteRequest) -> HttpResponse:
    """Show the user's assignments, and their progress on every visible problem."""
    service = _open_service(request)
    context = {
        "progress": service.get_progress(),
        "open_assignments": service.list_assignments(AssignmentPhase.OPEN),
        "closed_assignments": [] if request.user.is_grader else service.list_assignments(AssignmentPhase.CLOSED),
    }
    return render(request, "judge/home.html", context)


@ensure_csrf_cookie
@require_safe
def show_problem(request: SiteRequest, problem_id: str) -> HttpResponse:
    """Show a problem's statement beside the editor."""
    problem, visible_problems = request.access.get_problem(problem_id), request.access.visible_problems
    request.submission_service.preload_problem(problem.id)
    statement, prerequisites = problem.statement, problem.config.prerequisites
    context = {
        "draft": to_builtins(drafts.load_draft(request.user, problem.id, problem.starter)),
        "statement": statement.partition("\n")[2] if statement.startswith("# ") else statement,
        "prerequisites": [visible_problems[name] for name in prerequisites if name in visible_problems.ids],
        "csrf_cookie_name": settings.CSRF_COOKIE_NAME,
    }
    return render(request, "judge/problem.html", _build_panel_context(request, problem) | context)


@require_POST
def save_draft(request: SiteRequest, problem_id: str) -> HttpResponse:
    """Save the posted draft, and return the stored one. A different text in the response means a conflict."""
    problem = request.access.get_problem(problem_id)
    return build_json_response(drafts.save_draft(request.user, problem.id, parse_json_body(request, drafts.Draft)))


@require_safe
def show_draft_backup(request: SiteRequest, problem_id: str, backup_id: int) -> HttpResponse:
    """Return the fragment that shows one side of a past conflict."""
    backup = drafts.get_backup(request.user, request.access.get_problem(problem_id).id, backup_id)
    return _render_fragments(request, {"backup": backup, "source_text": backup.source, "shows_source": True})


@require_safe
def show_panels(request: SiteRequest, problem_id: str) -> HttpResponse:
    """Return the current fragments of the panels."""
    return _render_fragments(request, _build_panel_context(request, request.access.get_problem(problem_id)))


@require_POST
def run_examples(request: SiteRequest, problem_id: str) -> HttpResponse:
    """Run the posted code on the public examples, and return the result's fragment."""
    problem, source = request.access.get_problem(problem_id), parse_json_body(request, SubmissionRequest).to_source()
    result = request.submission_service.run_examples(request.user, source, problem.id)
    return _render_fragments(request, _build_result_context(request, request.access.redact_result(result), source.text))


@require_POST
def submit_code(request: SiteRequest, problem_id: str) -> HttpResponse:
    """Submit the posted code, and return the fragments of the result and the panels."""
    problem, body = request.access.get_problem(problem_id), parse_json_body(request, SubmissionRequest)
    if (source := body.to_source()).read_error:
        raise HttpError(400, "There is no code to submit.")
    status = request.submission_service.submit(request.access, source, problem.id, explain=False, key=body.key)
    return _render_submission(request, status)


@require_safe
def poll_submission(request: SiteRequest, submission_id: int) -> HttpResponse:
    """Return the fragments of a submission that was still pending when `submit_code` returned."""
    row = request.access.get_submission(submission_id)
    return _render_submission(request, request.submission_service.get_status(row))


def _render_submission(request: SiteRequest, status: SubmissionStatus) -> HttpResponse:
    """Return the fragments of a judged submission, or status 202 with the URL to poll."""
    if not status.result:
        return HttpResponse(status=202, headers={"Location": reverse("poll-submission", args=[status.id])})
    result = request.access.redact_result(status.result, status.assignment_id)
    context = _build_panel_context(request, request.access.get_problem(status.problem))
    terms = context["panels"].terms
    is_rejected = terms and not terms.is_closed and result.verdict != "judge_error" and not is_answer(result)
    context |= _build_result_context(request, result, status.source_text)
    return _render_fragments(request, context, is_rejected=is_rejected)


@require_POST
def find_counterexample(request: SiteRequest, problem_id: str) -> HttpResponse:
    """Return the fragment with the smallest input on which the posted code fails."""
    problem = request.access.get_problem(problem_id)
    if not request.access.can_see_counterexample(problem.id):
        raise HttpError(403, WITHHELD_MESSAGE)
    source = parse_json_body(request, SubmissionRequest).to_source()
    counterexample = request.submission_service.find_counterexample(request.user, source, problem.id)
    return render(request, "judge/counterexample.html", {"counterexample": counterexample})


@require_safe
def show_past_submission(request: SiteRequest, problem_id: str, number: int) -> HttpResponse:
    """Return the fragment with the result and code of an attempt in the History tab."""
    submission = _open_service(request).get_past_submission(request.access.get_problem(problem_id), number)
    context = _build_result_context(request, submission.result, submission.source)
    return _render_fragments(request, context, shows_source=True)


@require_POST
def reveal_hint(request: SiteRequest, problem_id: str) -> HttpResponse:
    """Reveal the next hint, and return the fragments of the panels."""
    problem = request.access.get_problem(problem_id)
    hint = _open_service(request).reveal_next_hint(problem)
    announcement = hint.text if hint else "There are no more hints."
    return _render_fragments(request, _build_panel_context(request, problem), announcement=announcement)


@require_POST
def give_up_problem(request: SiteRequest, problem_id: str) -> HttpResponse:
    """Unlock the solution, and return the fragments of the panels."""
    problem = request.access.get_problem(problem_id)
    _open_service(request).give_up_problem(problem)
    return _render_fragments(request, _build_panel_context(request, problem), announcement="The solution is shown.")
