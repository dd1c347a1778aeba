"""Checks that docs/author.md is complete. tests/test_docs.py runs its commands."""

import re

from judge.problem import api
from judge.problem.config import ProblemConfig


def test_guide_documents_every_key_and_public_name(root):
    reference_section = (root / "docs/author.md").read_text().partition("\n## Reference")[2]
    draw_methods = {name for name in vars(api.Draw) if not name.startswith("_")} - {"draw_index", "draw_uniform"}
    names = *ProblemConfig.__struct_fields__, *api.__all__, *draw_methods
    assert [name for name in names if not re.search(rf"`[@\[]?{name}\b", reference_section)] == []
