import pkgutil
import sys

import pytest

from judge.errors import NoSandboxError, UsageError
from judge.sandbox.base import Sandbox
from judge.sandbox.factory import BACK_ENDS, open_sandbox


@pytest.mark.parametrize("name", BACK_ENDS)
def test_registered_back_end_implements_interface(name):
    back_end = pkgutil.resolve_name(BACK_ENDS[name])
    assert issubclass(back_end, Sandbox)
    assert (back_end.name, back_end.__abstractmethods__) == (name, frozenset())


def test_unknown_name_gets_suggestion():
    with pytest.raises(UsageError, match="'docker'"):
        open_sandbox("doker")


def test_native_back_end_is_rejected_on_other_platforms(monkeypatch):
    pkgutil.resolve_name(BACK_ENDS["native"])  # import it under the real platform name
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(NoSandboxError, match="Linux"):
        open_sandbox("native")
