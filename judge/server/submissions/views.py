"""The pages on which graders list and read submissions."""

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from judge.rendering.result_view import build_result_view
from judge.server.http import SiteRequest, get_page, require_grader
from judge.server.models import Person, StoredSubmission

_MAX_RELATED_SUBMISSIONS = 100


def _query_user_submissions(user_id: int) -> QuerySet[StoredSubmission]:
    rows = StoredSubmission.objects.filter(person=user_id).defer(*StoredSubmission.LARGE_FIELDS, "summary_data")
    return rows.order_by("-time", "-pk")


@require_grader
@require_safe
def list_submissions(request: SiteRequest, user_id: int) -> HttpResponse:
    """Show every submission of one user, including practice and those sent past a deadline."""
    context = {
        "student": get_object_or_404(Person, pk=user_id),
        "page": get_page(request, _query_user_submissions(user_id)),
    }
    return render(request, "judge/submissions.html", context)


@require_grader
@require_safe
def show_submission(request: SiteRequest, submission_id: int) -> HttpResponse:
    """Show a submission's result and files. The query parameter `explain` adds the smallest failing input."""
    access = request.access
    row = access.get_submission(submission_id)
    if row.person.is_owner:  # its code is in that user's history, outside the database
        raise Http404
    result = row.result
    context: dict[str, object] = {
        "submission": row,
        "assignment": row.assignment_id and access.get_assignment(row.assignment_id),
        "result_view": result and build_result_view(access.redact_result(result, row.assignment_id)),
        "previous_results": [access.redact_result(item, row.assignment_id) for item in row.previous_results],
        "related_submissions": _query_user_submissions(row.person_id).filter(problem=row.problem)[
            :_MAX_RELATED_SUBMISSIONS
        ],
    }
    if "explain" in request.GET:
        context["counterexample"] = request.submission_service.find_counterexample(
            request.user, row.source, row.problem
        )
    return render(request, "judge/submission.html", context)
