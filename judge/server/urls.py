"""The site's routes. `AuthenticationMiddleware` requires a login on all but those under login/ and join/."""

from django.conf import settings
from django.contrib.auth.views import LogoutView
from django.urls import URLPattern, URLResolver, path

from judge.server.accounts import instructor_views as people
from judge.server.accounts import views as accounts
from judge.server.accounts.admin import admin_site
from judge.server.api import views as api
from judge.server.assignments import views as assignments
from judge.server.practice import views as practice
from judge.server.submissions import views as submissions

_COMMON_PATTERNS = [
    path("", practice.show_home, name="home"),
    path("problems/<str:problem_id>/", practice.show_problem, name="problem"),
    path("problems/<str:problem_id>/draft", practice.save_draft),
    path("problems/<str:problem_id>/backups/<int:backup_id>", practice.show_draft_backup),
    path("problems/<str:problem_id>/panels", practice.show_panels),
    path("problems/<str:problem_id>/run", practice.run_examples),
    path("problems/<str:problem_id>/submit", practice.submit_code),
    path("problems/<str:problem_id>/explain", practice.find_counterexample),
    path("problems/<str:problem_id>/hint", practice.reveal_hint),
    path("problems/<str:problem_id>/give-up", practice.give_up_problem),
    path("problems/<str:problem_id>/history/<int:number>", practice.show_past_submission),
    path("submissions/<int:submission_id>/verdict", practice.poll_submission, name="poll-submission"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("account/openapi.json", api.get_openapi_document, name="openapi"),
    path("api/v1/account", api.get_account),
    path("api/v1/problems", api.list_problems),
    path("api/v1/submissions", api.create_submission),
    path("api/v1/submissions/<int:submission_id>", api.get_submission, name="api-submission"),
    path("api/v1/openapi.json", api.get_openapi_document),
]
_SINGLE_USER_PATTERNS = [
    path("login/", accounts.log_in_with_token, name="login"),
    path("account/", accounts.show_owner_account, name="account"),
]
_MULTI_USER_PATTERNS: list[URLPattern | URLResolver] = [
    path("login/", accounts.log_in_with_password, name="login"),
    path("account/", accounts.manage_account, name="account"),
    path("join/", accounts.join_class, name="join"),
    path("join/<int:user_id>/<str:token>/", accounts.choose_password, name="choose-password"),
    path("assignments/", assignments.list_assignments, name="assignments"),
    path("assignments/new/", assignments.edit_assignment, name="new-assignment"),
    path("assignments/<int:assignment_id>/", assignments.show_report, name="report"),
    path("assignments/<int:assignment_id>/edit/", assignments.edit_assignment, name="edit-assignment"),
    path("assignments/<int:assignment_id>/delete", assignments.delete_assignment, name="delete-assignment"),
    path("assignments/<int:assignment_id>/regrade", assignments.regrade_assignment, name="regrade"),
    path("assignments/<int:assignment_id>/grades.csv", assignments.download_grades, name="grades"),
    path("assignments/<int:assignment_id>/gradebook", assignments.download_gradebook, name="gradebook"),
    path("submissions/<int:submission_id>/", submissions.show_submission, name="submission"),
    path("people/<int:user_id>/submissions/", submissions.list_submissions, name="user-submissions"),
    path("people/", people.list_people, name="people"),
    path("people/roster", people.upload_roster, name="roster"),
    path("people/join-code", people.change_join_code, name="join-code"),
    path("people/links.csv", people.download_password_links, name="password-links"),
    path("people/link", people.create_password_link, name="password-link"),
    path("admin/", admin_site.urls),
]

urlpatterns = [
    *_COMMON_PATTERNS,
    *(_MULTI_USER_PATTERNS if settings.DEPLOYMENT.is_multi_user else _SINGLE_USER_PATTERNS),
]

handler403 = "judge.server.http.handle_permission_denied"
handler404 = "judge.server.http.handle_not_found"
handler500 = "judge.server.http.handle_server_error"
