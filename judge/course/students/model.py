"""A student, and the normal forms in which identifiers, names and column titles are compared."""

import re
import unicodedata

from msgspec import Struct

_COMBINING_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")


def normalize_identifier(identifier: str) -> str:
    """Return `identifier` without the differences that retyping introduces: case, spacing and leading zeros."""
    if not identifier:
        return ""
    normalized_id = " ".join(unicodedata.normalize("NFKC", identifier).casefold().split())
    return (normalized_id.lstrip("0") or "0") if normalized_id.isdigit() else normalized_id


def split_words(text: str) -> list[str]:
    """Return the words of a name or a title in lower case, without accents, apostrophes or punctuation."""
    folded_text = text.casefold()
    if not folded_text.isascii():
        folded_text = unicodedata.normalize(
            "NFC", _COMBINING_ACCENT.sub("", unicodedata.normalize("NFKD", folded_text))
        )
    return _WORD.findall(folded_text.replace("'", "").replace("\u2019", ""))


def normalize_title(title: str) -> str:
    """Return the letters and digits of `title` in lower case: "SIS User ID" becomes "sisuserid"."""
    return "".join(split_words(title))


class Student(Struct, frozen=True):
    """A person as one list describes them. Every field but `id` may be empty.

    Attributes:
        id: The key within that list. Another list may give the same id to someone else.
        name: The full name, in any word order.
        login: The username.
        email: The email address.
        number: The institution's student number, such as Canvas's SIS User ID.
    """

    id: str
    name: str = ""
    login: str = ""
    email: str = ""
    number: str = ""

    def describe(self) -> str:
        """Return the name and identifiers for an error message, such as "Wei Chen (15, wei@example.edu)"."""
        identifiers = ", ".join(dict.fromkeys(filter(None, (self.id, self.login, self.email, self.number))))
        return f"{self.name} ({identifiers})" if self.name else identifiers
