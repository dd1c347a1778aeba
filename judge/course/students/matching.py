"""The student matcher: it pairs two lists of people, and resolves a name that an instructor typed.

The batch grader, the site and the Gradescope autograder all decide who is who here. Ambiguity raises an error.
"""

import enum
import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from judge.course.students.model import Student, normalize_identifier, split_words
from judge.errors import UsageError, suggest_nearest

_MAX_NAME_WORDS = 8
_MAX_CANDIDATES = 200  # for one student; it keeps matching linear when a whole list shares one value
_MAX_DESCRIBED = 5
_MIN_INSTITUTION_NUMBER_LENGTH = 5  # a shorter number may be a row counter


class AmbiguousMatchError(UsageError):
    """A person or a typed name fits several people, or fits one whose other identifiers disagree."""


class UnknownStudentError(UsageError):
    """A typed name matches no student."""


class IdScope(enum.Enum):
    """How the `Student.id` values of two lists are related."""

    SHARED = enum.auto()
    """One system issued both, so the id alone decides. Example: a Canvas download and a Canvas export."""
    SEPARATE = enum.auto()
    """The ids are ignored. Example: a Moodle worksheet's participant numbers and any other list."""
    UNKNOWN = enum.auto()
    """An id may be a username or a student number, so it counts only where the names corroborate it."""


class _Evidence(enum.IntEnum):
    """What a match rests on, weakest first."""

    NAME = enum.auto()
    ALIAS = enum.auto()
    LOGIN_OR_EMAIL = enum.auto()


class _Identity(Struct, frozen=True):
    """A student's fields in normal form."""

    id: str
    login: str
    email: str
    number: str
    words: tuple[str, ...]

    @classmethod
    def from_student(cls, student: Student, id_scope: IdScope = IdScope.UNKNOWN) -> Self:
        """Normalize `student`, keeping only the fields that count under `id_scope`."""
        if id_scope is IdScope.SHARED:
            return cls(normalize_identifier(student.id), "", "", "", ())
        student_id = "" if id_scope is IdScope.SEPARATE else student.id
        identifiers = map(normalize_identifier, (student_id, student.login, student.email, student.number))
        student_id, login, email, number = identifiers
        return cls(student_id, login, email, number, tuple(split_words(student.name)))

    @property
    def identifiers(self) -> set[str]:
        """The id, login, email and number."""
        return {self.id, self.login, self.email, self.number} - {""}

    @property
    def aliases(self) -> set[str]:
        """The identifiers and the email's local part, which is usually the username."""
        return self.identifiers | {self.email.partition("@")[0]} - {""}

    @property
    def has_derived_login(self) -> bool:
        """Whether the login only repeats the email or a numeric id."""
        return self.login == self.email or (self.login == self.id and self.id.isdigit())

    @property
    def has_only_id(self) -> bool:
        """Whether one identifier is all that is known, as for a file named after a student."""
        return not self.words and len(self.identifiers) == 1

    @property
    def spellings(self) -> set[str]:
        """The spellings of the name. A bare identifier may be a name, as in `Ana Ruiz.py`."""
        if self.has_only_id and not self.id.isdigit():
            return _list_spellings(split_words(self.id))
        return _list_spellings(self.words)


def _list_spellings(words: Sequence[str]) -> set[str]:
    """Join each rotation of `words`, so that "Ruiz, Ana", "Ana Ruiz" and Canvas's "ruizana" share a spelling."""
    return {"".join((*words[start:], *words[:start])) for start in range(min(len(words), _MAX_NAME_WORDS))}


def _words_agree(first: Sequence[str], second: Sequence[str]) -> bool:
    shorter, longer = sorted((set(first), set(second)), key=len)
    return bool(shorter and shorter <= longer) or bool(_list_spellings(first) & _list_spellings(second))


def _words_overlap(first: Sequence[str], second: Sequence[str]) -> bool:
    return not set(first).isdisjoint(second) or _words_agree(first, second)


def names_agree(first: str, second: str) -> bool:
    """Return whether two names are equal but for word order, spacing, accents or an omitted middle name."""
    return _words_agree(split_words(first), split_words(second))


class _KeyIndex:
    """An inverted index from keys to positions in a list of identities."""

    def __init__(self, identities: Iterable[_Identity], get_keys: Callable[[_Identity], Iterable[str]]) -> None:
        self.positions: defaultdict[str, list[int]] = defaultdict(list)
        for position, identity in enumerate(identities):
            for key in filter(None, get_keys(identity)):
                self.positions[key].append(position)

    def find(self, keys: Iterable[str]) -> list[int]:
        """Return the sorted positions under any of `keys`, at most `_MAX_CANDIDATES` for each key."""
        return sorted({position for key in keys for position in self.positions.get(key, ())[:_MAX_CANDIDATES]})


class StudentIndex:
    """Looks up the students of one list by a typed id, login, email, number or name. Ids need not be unique."""

    def __init__(self, students: Sequence[Student], other_ids: Sequence[str] = ()) -> None:
        """Index `students`. `other_ids` gives each one's id in a second list, which may be typed as well."""
        self._students, self._other_ids = students, other_ids

    @functools.cached_property
    def _indexes(self) -> tuple[_KeyIndex, _KeyIndex, _KeyIndex]:
        identities = [_Identity.from_student(student) for student in self._students]
        by_identifier = _KeyIndex(identities, lambda identity: identity.identifiers)
        for position, other_id in enumerate(self._other_ids):
            if other_id:
                by_identifier.positions[normalize_identifier(other_id)].append(position)
        return (
            by_identifier,
            _KeyIndex(identities, lambda identity: identity.spellings),
            _KeyIndex(identities, lambda identity: identity.aliases),
        )

    def find(self, name: str) -> list[int]:
        """Return the indices of the students whom `name` fits: by an identifier, else by name, else by an alias."""
        by_identifier, by_name, by_alias = self._indexes
        key, spelling = normalize_identifier(name), "".join(split_words(name))
        if " " in key:  # a list that has only names uses them as ids, and another list may have the same name
            return sorted({*by_identifier.find([key]), *by_name.find([spelling])})
        return by_identifier.find([key]) or by_name.find([spelling]) or by_alias.find([key])

    def resolve(self, name: str) -> int:
        """Return the index of the one student whom `name` fits.

        Raises:
            UnknownStudentError: It matches no student.
            AmbiguousMatchError: It fits several students.
        """
        indices = self.find(name)
        if not indices:
            known_names = [*self._indexes[0].positions, *(student.name.lower() for student in self._students)]
            raise UnknownStudentError(f"{name!r} is not in the class.{suggest_nearest(name, known_names)}")
        if len(indices) > 1:
            raise AmbiguousMatchError(
                f"{name!r} fits {len(indices)} students: {describe_students(self._students[i] for i in indices)}. "
                "Use a login, email or id that only one of them has."
            )
        return indices[0]


def resolve_student_names(
    names: Iterable[str], students: Sequence[Student], *, ignore_unknown: bool = False
) -> dict[str, str]:
    """Map each typed name to the `Student.id` of the one student whom it fits. See `StudentIndex.resolve`."""
    index = StudentIndex(students)
    return {name: students[index.resolve(name)].id for name in sorted(names) if not ignore_unknown or index.find(name)}


def describe_students(students: Iterable[Student]) -> str:
    """Return a list of people for an error message, abbreviated past five."""
    descriptions = [student.describe() for student in students]
    omitted_count = len(descriptions) - _MAX_DESCRIBED
    return "; ".join(descriptions[:_MAX_DESCRIBED]) + (f"; and {omitted_count} more" if omitted_count > 0 else "")


def match_students(
    students: Sequence[Student],
    roster: Sequence[Student],
    id_scope: IdScope = IdScope.UNKNOWN,
    *,
    allow_name_only: bool = True,
) -> dict[int, int]:
    """Pair `students` one-to-one with `roster`, in linear time.

    A pair needs an equal login or email; or else an equal number or alias that the names corroborate; or else an equal
    name that no other student has. No other identifier may disagree.

    Args:
        students: The people to look for.
        roster: The list to look in.
        id_scope: How the ids of the two lists are related.
        allow_name_only: If false, a pair that rests on the name alone is ambiguous. Pass false where a wrong pair
            would give one person another's account.

    Returns:
        The index in `roster` for each index in `students` that has a match.

    Raises:
        AmbiguousMatchError: Someone fits several people, or shares a login or an email with someone else.
    """
    finder = _CandidateFinder(roster, id_scope)
    claims: defaultdict[int, list[tuple[_Evidence, int]]] = defaultdict(list)
    for index, student in enumerate(students):
        evidence, candidates = finder.find_candidates(student)
        if len(candidates) > 1:
            raise AmbiguousMatchError(
                f"{student.describe()} could be any of: {describe_students(roster[i] for i in candidates)}."
            )
        if candidates:
            claims[candidates[0]].append((evidence, index))
    matches = {}
    for listed_index, claimants in claims.items():
        evidence, index = max(claimants)
        # A match by identifier takes precedence over a match by name.
        duplicates = [
            students[i] for other, i in claimants if other is not _Evidence.NAME or evidence is _Evidence.NAME
        ]
        if len(duplicates) > 1:
            raise AmbiguousMatchError(
                f"{roster[listed_index].describe()} could be any of: {describe_students(duplicates)}."
            )
        if evidence is _Evidence.NAME and not allow_name_only:
            raise AmbiguousMatchError(
                f"{students[index].describe()} and {roster[listed_index].describe()} have the same name, and no login "
                "or email shows whether they are one person."
            )
        matches[index] = listed_index
    return matches


def match_earlier_students(students: Sequence[Student], earlier_students: Sequence[Student]) -> dict[int, int]:
    """Pair `students` with an earlier list of the same class, whose ids may since have been reassigned.

    An equal id counts unless another field contradicts it. The rest are paired, and may raise, as in `match_students`.
    """
    earlier_indices = {student.id: index for index, student in enumerate(earlier_students)}
    matches = {}
    for index, student in enumerate(students):
        earlier_index = earlier_indices.get(student.id)
        if earlier_index is not None and _is_consistent(student, earlier_students[earlier_index]):
            matches[index] = earlier_indices.pop(student.id)
    indices, other_indices = [i for i in range(len(students)) if i not in matches], list(earlier_indices.values())
    other_matches = match_students(
        [_remove_row_counter(students[i]) for i in indices],
        [_remove_row_counter(earlier_students[i]) for i in other_indices],
    )
    return matches | {indices[first]: other_indices[second] for first, second in other_matches.items()}


def _remove_row_counter(student: Student) -> Student:
    return student if len(student.number) >= _MIN_INSTITUTION_NUMBER_LENGTH else replace(student, number="")


def _is_consistent(student: Student, other: Student) -> bool:
    """Return whether two entries with the same id can describe one person."""
    if student == other:
        return True
    first, second = (_Identity.from_student(_remove_row_counter(entry)) for entry in (student, other))
    has_other_name = first.words and second.words and not _words_agree(first.words, second.words)
    return _shares_login_or_email(first, second) or not (has_other_name or _list_differing_fields(first, second))


class _CandidateFinder:
    """Finds the people of one list whom a student of another list could be."""

    def __init__(self, roster: Sequence[Student], id_scope: IdScope) -> None:
        self._listed, self._id_scope = roster, id_scope
        self._identities = [_Identity.from_student(student, id_scope) for student in roster]
        self._by_alias = _KeyIndex(
            self._identities, lambda identity: [identity.id] if id_scope is IdScope.SHARED else identity.aliases
        )

    @functools.cached_property
    def _by_name(self) -> _KeyIndex:
        return _KeyIndex(self._identities, lambda identity: identity.spellings)

    def find_candidates(self, student: Student) -> tuple[_Evidence, list[int]]:
        """Return the strongest kind of evidence that fits anyone, and the indices of those whom it fits."""
        identity = _Identity.from_student(student, self._id_scope)
        if self._id_scope is IdScope.SHARED:
            return _Evidence.ALIAS, self._by_alias.find([identity.id])
        related = {index: self._identities[index] for index in self._by_alias.find(identity.aliases)}
        if confirmed := [index for index, other in related.items() if _shares_login_or_email(identity, other)]:
            consistent = [index for index in confirmed if not _has_conflict(identity, related[index])]
            if not consistent:
                raise AmbiguousMatchError(
                    f"{student.describe()} has the login or email of {self._listed[confirmed[0]].describe()}, but "
                    "their other identifiers or names differ."
                )
            return _Evidence.LOGIN_OR_EMAIL, consistent
        if aliased := [index for index, other in related.items() if _shares_corroborated_alias(identity, other)]:
            return _Evidence.ALIAS, aliased
        same_name_indices = self._by_name.find(identity.spellings)
        return _Evidence.NAME, [
            i for i in same_name_indices if not _list_differing_fields(identity, self._identities[i])
        ]


def _shares_login_or_email(first: _Identity, second: _Identity) -> bool:
    return bool(({first.login, first.email} & {second.login, second.email}) - {""})


def _list_differing_fields(first: _Identity, second: _Identity) -> set[str]:
    """Return the names of the identifiers, other than the id, that both have and that differ."""
    differing = {
        field
        for field in ("login", "email", "number")
        if (value := getattr(first, field)) and getattr(second, field) not in ("", value)
    }
    # Where a roster has no usernames, the site uses the email or the id as the login. That contradicts no real login.
    if first.has_derived_login != second.has_derived_login:
        differing.discard("login")
    return differing


def _has_conflict(first: _Identity, second: _Identity) -> bool:
    """Return whether two people with a common login or email may be different people. An email alone may change."""
    if _list_differing_fields(first, second) - {"email"}:
        return True
    is_same_script = "".join(first.words).isascii() == "".join(second.words).isascii()
    is_confirmed_twice = len((first.identifiers & second.identifiers) - {first.id, second.id}) > 1
    return bool(first.words and second.words and is_same_script) and not (
        is_confirmed_twice or _words_overlap(first.words, second.words)
    )


def _shares_corroborated_alias(first: _Identity, second: _Identity) -> bool:
    """Return whether two people share a number, an id or a username, and it is unlikely to be a coincidence."""
    shared_aliases = (first.identifiers & second.aliases) | (first.aliases & second.identifiers)
    has_same_number = first.number == second.number and len(first.number) >= _MIN_INSTITUTION_NUMBER_LENGTH
    differing = _list_differing_fields(first, second) - ({"email"} if has_same_number else set())
    if not shared_aliases or differing:
        return False
    is_row_counter = not has_same_number and all(alias.isdigit() for alias in shared_aliases)
    if not (first.words and second.words):
        return first.has_only_id or second.has_only_id or not is_row_counter
    if is_row_counter or shared_aliases == {first.id} == {second.id}:
        return _words_agree(first.words, second.words)
    return _words_overlap(first.words, second.words)
