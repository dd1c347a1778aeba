"""The filters that the site's templates use. Results are rendered by `judge.rendering`."""

import re
from datetime import UTC, datetime

from django import template
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from judge.course.assignment.late_policy import LatePolicy
from judge.course.assignment.model import format_points
from judge.rendering.html import render_code_spans, render_counterexample_html, render_result_html
from judge.rendering.markdown import render_html, render_inline_html
from judge.rendering.result_view import ResultView, build_counterexample_view, format_identifier
from judge.results.model import Example

register = template.Library()
register.filter(format_identifier)
register.filter(format_points)


@register.filter
def render_result(view: ResultView) -> str:
    """Render a result with the shared renderer, which escapes the learner's text."""
    return mark_safe(render_result_html(view))


@register.filter
def render_counterexample(example: Example) -> str:
    """Render the smallest failing input with the shared renderer."""
    return mark_safe(render_counterexample_html(build_counterexample_view(example)))


@register.filter
def render_markdown(text: str) -> str:
    """Render a problem's own Markdown. Never pass a learner's text, which could hold a link or an image."""
    return mark_safe(re.sub("<(pre|table)>", r'<\1 tabindex="0">', render_html(text)))  # for keyboard scrolling


@register.filter
def render_inline_markdown(text: str) -> str:
    """Render a problem's own Markdown without an enclosing paragraph."""
    return mark_safe(render_inline_html(text))


@register.filter
def render_message(text: str) -> str:
    """Escape a message that may quote a user, and render its backticks as code."""
    return mark_safe(render_code_spans(text))


@register.filter
def render_time(time: datetime | float) -> str:
    """Render a datetime or a Unix time as a `<time>` element, which the page's script converts to local time."""
    time = time.astimezone(UTC) if isinstance(time, datetime) else datetime.fromtimestamp(time, UTC)
    return format_html(
        '<time datetime="{}">{}</time>', time.isoformat(timespec="seconds"), f"{time:%Y-%m-%d %H:%M} UTC"
    )


@register.filter
def format_percent(fraction: float) -> str:
    """Format `fraction` as an integer percentage. Only a fraction of 1 gives 100%."""
    return f"{min(round(fraction * 100), 99 if fraction < 1 else 100)}%"


@register.filter
def describe_late_policy(policy: LatePolicy | None) -> str:
    """Return the cost of a late submission as sentences for a student."""
    if not policy:
        return "Late submissions earn no points."
    costs = [(policy.flat, ""), (policy.per_day, " for each day")]
    cost = " plus ".join(f"{fraction * 100:g}%{unit}" for fraction, unit in costs if fraction) or "no points"
    cutoff = "" if policy.cutoff_days is None else f" After {policy.cutoff_days:g} day(s) they earn none."
    return f"Late submissions lose {cost}.{cutoff}"
