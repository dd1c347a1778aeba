"""Versioned drafts. An editor may replace only a draft that its text descends from.

Each load of the problem page is an editor with a random id, and numbers its edits. Its version vector holds the latest
sequence number that it has seen from each editor, itself included.
"""

from typing import Annotated

from django.db import transaction
from django.db.models.functions import Length
from msgspec import Meta, Struct

from judge.server import rate_limits
from judge.server.http import HttpError
from judge.server.models import DraftBackup, Person, Workspace
from judge.submission.model import MAX_CODE_BYTES

MAX_BACKUPS = 20  # for each user and problem

_EditorId = Annotated[str, Meta(pattern=r"^[\w-]*\Z", max_length=64)]
_SequenceNumber = Annotated[int, Meta(ge=0, le=2**53)]


class Draft(Struct, frozen=True, rename="camel"):
    """A text, the editor that last changed it, and the version vector of the edits that it includes."""

    source: str
    editor_id: _EditorId = ""
    versions: dict[_EditorId, _SequenceNumber] = {}

    def includes(self, other: Draft) -> bool:
        """Return whether this text was edited from `other`, or from a descendant of it."""
        return self.versions.get(other.editor_id, 0) >= other.versions.get(other.editor_id, 0)


def load_draft(user: Person, problem_id: str, starter: str) -> Draft:
    """Return the user's saved draft, or `starter` if there is none."""
    workspace = Workspace.objects.filter(person=user, problem=problem_id).first()
    return Draft(starter) if not workspace or workspace.draft is None else _get_workspace_draft(workspace)


def save_draft(user: Person, problem_id: str, draft: Draft) -> Draft:
    """Save `draft` unless another editor has saved a text that it does not include. Return the draft now stored.

    In a conflict the stored draft stays, and both texts become backups, so that either can be restored.
    """
    if len(draft.source) > MAX_CODE_BYTES:
        raise HttpError(413, f"The draft is too large to save: the limit is {MAX_CODE_BYTES // 10**6} MB.")
    rate_limits.DRAFTS.consume(user.pk)
    source = draft.source.replace("\0", "")
    with transaction.atomic():
        workspace, _ = Workspace.objects.select_for_update().get_or_create(person=user, problem=problem_id)
        if source == workspace.draft:
            return _get_workspace_draft(workspace)
        if draft.includes(_get_workspace_draft(workspace)):
            workspace.draft, workspace.draft_editor_id = source, draft.editor_id
            workspace.draft_sequence = draft.versions.get(draft.editor_id, 0)
            workspace.save(update_fields=["draft", "draft_editor_id", "draft_sequence"])
        else:
            _save_backups(workspace, [workspace.draft or "", source])
        return _get_workspace_draft(workspace)


def list_backups(user: Person, problem_id: str) -> list[DraftBackup]:
    """Return the texts that were involved in a conflict, newest first, each with its `character_count`."""
    backups = DraftBackup.objects.filter(workspace__person=user, workspace__problem=problem_id)
    return list(backups.defer("source").annotate(character_count=Length("source")).order_by("-pk"))


def get_backup(user: Person, problem_id: str, backup_id: int) -> DraftBackup:
    """Return one of the user's backups. Raise status 404 if there is none with that id."""
    backups = DraftBackup.objects.filter(workspace__person=user, workspace__problem=problem_id, pk=backup_id)
    if not (backup := backups.first()):
        raise HttpError(404, f"You have no draft backup {backup_id}.")
    return backup


def _get_workspace_draft(workspace: Workspace) -> Draft:
    editor_id = workspace.draft_editor_id
    return Draft(workspace.draft or "", editor_id, {editor_id: workspace.draft_sequence})


def _save_backups(workspace: Workspace, sources: list[str]) -> None:
    """Store each of `sources` once, and delete the oldest backups beyond `MAX_BACKUPS`."""
    backups = DraftBackup.objects.filter(workspace=workspace)
    backups.filter(source__in=sources).delete()
    DraftBackup.objects.bulk_create(DraftBackup(workspace=workspace, source=source) for source in sources)
    backups.filter(pk__in=list(backups.order_by("-pk").values_list("pk", flat=True)[MAX_BACKUPS:])).delete()
