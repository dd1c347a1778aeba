"""Text searches that the readers of the file formats share."""

import re

_STRING_OR_COMMENT = re.compile(
    r"""
    (?P<multiline> \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")? | '''(?:[^'\\]++|\\.|'(?!''))*+(?:''')? )
    | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'? | \#[^\n]*+
    """,
    re.VERBOSE | re.DOTALL,
)
_LINE_CONTENT = re.compile(r"[^\n]+")


def mask_multiline_strings(text: str) -> str:
    """Replace each triple-quoted string with spaces, keeping every offset and line number."""

    def mask_token(token: re.Match[str]) -> str:
        return _LINE_CONTENT.sub(lambda line: " " * len(line[0]), token[0]) if token["multiline"] else token[0]

    return _STRING_OR_COMMENT.sub(mask_token, text) if '"""' in text or "'''" in text else text


def find_string_literals(text: str) -> list[str]:
    """Return the contents of the single-line string literals in `text`."""
    tokens = _STRING_OR_COMMENT.finditer(text)
    return [token[0][1:-1] for token in tokens if not token["multiline"] and not token[0].startswith("#")]
