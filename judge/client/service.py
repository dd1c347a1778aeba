"""The use cases of `judge login` and `judge submit --server`."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from judge.client.credentials import load_token, save_token
from judge.client.http import ApiClient, parse_origin
from judge.client.schemas import ProblemPayload, SubmissionPayload
from judge.config import Variable
from judge.errors import JudgeError, UsageError
from judge.results.model import Result
from judge.submission.model import Submission

_MISSING_COUNTEREXAMPLE_NOTICES = {  # by the problem's `allows_explain`
    True: "--explain found no small failing input.",
    False: "--explain was ignored: the site withholds failing inputs until the related assignment closes.",
    None: "--explain gave no failing input: the site found none, or withholds it until an assignment closes.",
}


@dataclass(frozen=True)
class SiteLogin:
    """The site and the account that a stored token belongs to."""

    origin: str
    username: str


@dataclass(frozen=True)
class RemoteResult:
    """A site's result, and notices about its effect on a grade and about ignored options."""

    result: Result
    notices: tuple[str, ...]


def log_in(url: str, read_token: Callable[[str], str]) -> SiteLogin:
    """Verify a token with the site at `url`, and store it.

    The token is `JUDGE_TOKEN`, or the `token` parameter of `url`, or else what `read_token` returns when it is called
    with the URL of the site's account page.
    """
    origin = parse_origin(url)
    account_url = f"{origin}/account/"
    url_token = parse_qs(urlsplit(url.strip()).query).get("token", [""])[0]
    token = (Variable.TOKEN.read() or url_token or read_token(account_url)).strip()
    if not token:
        raise UsageError(f"No token was given. Get one from {account_url}.")
    with ApiClient(origin, token) as client:
        account = client.get_account()
    save_token(origin, token)
    return SiteLogin(origin, account.username)


def submit_to_site(url: str, submission: Submission, problem_id: str | None, *, explain: bool = False) -> RemoteResult:
    """Have the site at `url` judge `submission`. The site detects the problem if `problem_id` is None."""
    origin = parse_origin(url)
    token = Variable.TOKEN.read().strip() or load_token(origin)
    if not token:
        raise UsageError(f"You are not logged in to {origin}. Run `judge login {origin}`, or set {Variable.TOKEN}.")
    if submission.read_error:
        raise UsageError(submission.read_error)
    payload = SubmissionPayload(
        problem_id, submission.name, submission.cells, submission.notebook, explain, key=secrets.token_hex(16)
    )
    with ApiClient(origin, token) as client:
        result = client.submit(payload)
        problem = _fetch_problem(client, result.problem)
    notices = [problem.notice] if problem.notice else []
    if explain and not result.counterexample and result.verdict != "accepted":
        notices.append(_MISSING_COUNTEREXAMPLE_NOTICES[problem.allows_explain])
    return RemoteResult(result, tuple(notices))


def _fetch_problem(client: ApiClient, problem_id: str) -> ProblemPayload:
    """Return the site's entry for a problem, or an empty one on failure, which must not hide the verdict."""
    try:
        problems = client.list_problems()
    except JudgeError, UsageError:
        problems = []
    return next((problem for problem in problems if problem.id == problem_id), ProblemPayload(problem_id, notice=""))
