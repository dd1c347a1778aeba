"""The staff pages for assignments: the list, the editor, the live report, and the downloads."""

import difflib
import json

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judge.course.lms.base import GradebookError
from judge.errors import UsageError
from judge.problem.problem_set import get_built_in_root
from judge.server.assignments import exports, services
from judge.server.assignments.forms import AssignmentForm
from judge.server.assignments.report import build_report, filter_grades
from judge.server.http import (
    SiteRequest,
    build_csv_response,
    build_json_response,
    get_page,
    get_search_text,
    is_script_request,
    require_form_methods,
    require_grader,
    require_instructor,
)
from judge.server.models import AssignmentRevision, StoredAssignment, StoredSubmission

_MAX_REVISIONS_SHOWN = 20
_MAX_TITLE_LENGTH = 60  # in a download's file name


@require_grader
@require_safe
def list_assignments(request: SiteRequest) -> HttpResponse:
    """Show every assignment, newest first, with its phase and the number of students who submitted."""
    access = request.access
    attempts = StoredSubmission.objects.filter(assignment__isnull=False, is_past_deadline=False)
    student_counts = dict(attempts.values_list("assignment").annotate(Count("person", distinct=True)))
    rows = [
        (assignment, assignment.get_phase(access.now), student_counts.get(assignment.id, 0))
        for assignment in reversed(access.assignments)
    ]
    return render(request, "judge/assignments.html", {"rows": rows})


@require_instructor
@require_form_methods
def edit_assignment(request: SiteRequest, assignment_id: int | None = None) -> HttpResponse:
    """Show or process the editor of a new or existing assignment. A rejected text is shown again."""
    access = request.access
    row = None if assignment_id is None else StoredAssignment.objects.get(pk=access.get_assignment(assignment_id).id)
    if request.method != "POST":
        return _render_editor(request, row, row.text if row else services.build_template(access), row and row.version)
    form = AssignmentForm(request.POST, request.FILES)
    if not form.is_valid():
        error_text = " ".join(str(message) for errors in form.errors.values() for message in errors)
        return _render_editor(request, row, form.data.get("text", ""), form.data.get("version"), error_text, 400)
    text, version = form.cleaned_data["text"], form.cleaned_data["version"]
    try:
        assignment = (
            services.update_assignment(access, row.pk, text, version)
            if row
            else services.create_assignment(access, text)
        )
    except services.EditConflictError as error:
        return _render_editor(request, error.current, text, error.current.version, str(error), 409)
    except UsageError as error:
        return _render_editor(request, row, text, version, str(error), 400)
    for problem_id in assignment.problem_ids:
        request.submission_service.preload_problem(problem_id)
    return redirect("report", assignment.id)


def _render_editor(
    request: SiteRequest, row: StoredAssignment | None, text: str, version: object, error: str = "", status: int = 200
) -> HttpResponse:
    """Render the editor with `text`. After a conflict, also show how the saved text differs from it."""
    context = {
        "row": row,
        "text": text,
        "version": version,
        "error": error,
        "problems": request.access.problem_set.list_problems(),
        "revisions": row and AssignmentRevision.objects.filter(assignment=row).order_by("-pk")[:_MAX_REVISIONS_SHOWN],
    }
    if row and status == 409:
        lines = difflib.unified_diff(text.splitlines(), row.text.splitlines(), "your text", "saved text", lineterm="")
        context["diff"] = "\n".join(lines)
    return render(request, "judge/edit.html", context, status=status)


@require_instructor
@require_POST
def delete_assignment(request: SiteRequest, assignment_id: int) -> HttpResponse:
    """Delete an assignment that has no attempts."""
    services.delete_assignment(request.access.get_assignment(assignment_id).id)
    return redirect("assignments")


@require_grader
@require_safe
def show_report(request: SiteRequest, assignment_id: int) -> HttpResponse:
    """Show the report, or only its live fragments to the page's script."""
    access, search_text = request.access, get_search_text(request)
    assignment = access.get_assignment(assignment_id)
    grader = access.get_grader(assignment)
    report = build_report(grader)
    context = {
        "assignment": assignment,
        "phase": assignment.get_phase(access.now),
        "report": report,
        "names": grader.names,
        "search_text": search_text,
        "page": get_page(request, filter_grades(report.grades, search_text)),
        "is_built_in_set": access.problem_set.root == get_built_in_root(),
        "adapters": exports.list_gradebook_adapters(),
    }
    return render(request, "judge/report_live.html" if is_script_request(request) else "judge/report.html", context)


@require_grader
@require_POST
def regrade_assignment(request: SiteRequest, assignment_id: int) -> HttpResponse:
    """Queue a regrade, and return to the report."""
    assignment = request.access.get_assignment(assignment_id)
    submission_count = request.submission_service.regrade_assignment(
        assignment, keep_higher="keep_higher" in request.POST
    )
    messages.info(request, f"Submissions to regrade: {submission_count}.")
    return redirect("report", assignment_id)


@require_grader
@require_safe
def download_grades(request: SiteRequest, assignment_id: int) -> HttpResponse:
    """Return `grades.csv`."""
    assignment = request.access.get_assignment(assignment_id)
    content = exports.export_grades(request.access.get_grader(assignment))
    return build_csv_response(content, f"{assignment.title[:_MAX_TITLE_LENGTH]} grades")


@require_grader
@require_POST
def download_gradebook(request: SiteRequest, assignment_id: int) -> HttpResponse:
    """Return the gradebook for an LMS, with the notes on importing it as JSON in the header X-Gradebook-Notes."""
    assignment, lms_name = request.access.get_assignment(assignment_id), request.POST.get("system", "")
    files = [(file.read(), str(file.name)) for file in request.FILES.getlist("export")]
    try:
        gradebook = exports.export_gradebook(
            request.access.get_grader(assignment), lms_name, files, request.POST.get("column", "")
        )
    except GradebookError as error:
        if not is_script_request(request):
            raise
        return build_json_response({"error": str(error), "columns": error.column_titles}, 400)
    response = build_csv_response(gradebook.content, f"{assignment.title[:_MAX_TITLE_LENGTH]} {lms_name}")
    response["X-Gradebook-Notes"] = json.dumps(gradebook.notes)
    return response
