"""Extracts the Python code from Markdown, such as a language model's answer."""

import re

from judge.submission.scanning import mask_multiline_strings

_FENCE = re.compile(
    r"(?P<indent>[ \t>]*+)(?:`{3,}+|~{3,}+)[ \t]*+(?:\{code[\w-]*+\}[ \t]*+)?\{?\.?(?P<language>\w*+)[^`]*+$"
    r"|[^#`]*+```(?i:python)[ \t]*+$"
)
_PYTHON_LANGUAGES = re.compile(r"(?i)|i?py\w*|torch")
_DEFINITION = re.compile(r"def \w+[(\[]|class \w+[(:]")
_SIGNATURE_BLOCK = re.compile(
    r"^```\w*+\n(?P<signature>(?P<header>def \w++\()[^`\n]*+(?:\n[ \t]++(?:\.\.\.|pass))?)(?=\n```$)", re.MULTILINE
)
_IMPORT = re.compile(r"import [\w., ]+$|from [\w.]+ import ")


def extract_fenced_code(text: str) -> str:
    """Blank the lines outside Python code fences, keeping line numbers. Text with no fence is returned unchanged.

    A fence inside a string literal does not count, so valid Python is never changed.
    """
    if "```" not in text and "~~~" not in text:
        return text
    lines = _remove_repeated_signatures(text).split("\n")
    outside_indices = []
    fence: re.Match[str] | None = None
    for index, masked_line in enumerate(mask_multiline_strings(text).split("\n")):
        marker = _FENCE.match(masked_line)
        if marker:
            # A marker that names a language always opens a fence, even if the previous one was not closed.
            fence, lines[index] = (None if fence and marker["language"] == "" else marker), ""
        elif not fence:
            outside_indices.append(index)
        else:
            is_python = _PYTHON_LANGUAGES.fullmatch(fence["language"] or "")
            lines[index] = _remove_indent(lines[index], fence["indent"] or "") if is_python else ""
            if masked_line.endswith("```") and "#" not in masked_line:
                fence, lines[index] = None, lines[index].removesuffix("```")
    # With a definition outside the fences, this is a script with a stray fence. The parser then skips the prose.
    if len(outside_indices) < len(lines) and not any(_DEFINITION.match(lines[index]) for index in outside_indices):
        for index in outside_indices:
            lines[index] = lines[index] if _IMPORT.match(lines[index]) else ""
    return "\n".join(lines)


def _remove_indent(line: str, indent: str) -> str:
    """Remove the indentation or the quote markers of a fence from one of its lines."""
    return "" if line.rstrip() == indent.rstrip() else line.removeprefix(indent)


def _remove_repeated_signatures(text: str) -> str:
    """Blank each fenced block that only quotes the signature of a function that was defined before it."""
    masked_text = mask_multiline_strings(text)
    first_offsets = {match[0]: match.start() for match in reversed(list(_DEFINITION.finditer(masked_text)))}

    def blank_signature(block: re.Match[str]) -> str:
        signature, start = block["signature"], block.start("signature")
        is_repeated = masked_text[start] != " " and first_offsets.get(block["header"], start) < start
        if not is_repeated or "return" in signature:
            return block[0]
        return block[0].removesuffix(signature) + "\n" * signature.count("\n")

    return _SIGNATURE_BLOCK.sub(blank_signature, text)
