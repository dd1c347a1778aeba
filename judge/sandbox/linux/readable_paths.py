"""The files that a runner may read: the standard library, the loaded packages and shared libraries.

Landlock checks the resolved path of a file, so the target of each symbolic link in a package needs its own rule.
Paths are resolved strings here: a linked installation has over 10,000 links, and `pathlib` is several times slower.
"""

import functools
import glob
import os
import re
import site
import sys
import sysconfig
from collections.abc import Collection, Iterator

import judge
from judge.config import PACKAGE_ROOT
from judge.sandbox.linux.policy import ConfinementPolicy

_SYSTEM_PATHS = ("/dev/urandom", "/etc/ld.so.cache", "/etc/localtime", "/proc/cpuinfo", "/sys/devices/system/cpu")
_SHARED_LIBRARY_NAME = re.compile(r".+\.so(\.[\d.]+)?")


def find_readable_paths(policy: ConfinementPolicy) -> set[str]:
    """Return the files and directory trees that a runner forked from this process may read."""
    grants = ReadGrants(policy)
    for path in _SYSTEM_PATHS:
        grants.add_tree(os.path.realpath(path))
    for directory in _find_package_directories():
        grants.add_package(directory)
    for directory in _find_library_directories():
        grants.add_libraries(directory)
    return grants.get_paths()


def split_tree(tree: str, excluded_paths: Collection[str]) -> Iterator[str]:
    """Yield the fewest paths that cover `tree` except `excluded_paths`, without following symbolic links."""
    excluded_inside = {path for path in excluded_paths if _is_within(path, tree)}
    if not excluded_inside:
        yield tree
    elif tree not in excluded_inside and os.path.isdir(tree):
        for entry in list(os.scandir(tree)):
            if not entry.is_symlink():
                yield from split_tree(entry.path, excluded_inside)


class ReadGrants:
    """A set of readable paths, none of which contains a protected path.

    A granted path may lie inside a protected directory, as a virtual environment does in the home directory.
    """

    def __init__(self, policy: ConfinementPolicy) -> None:
        # In a linked installation, the directory of links differs from the directory of their targets.
        self._judge_directories = {str(PACKAGE_ROOT), *map(os.path.realpath, judge.__path__)}
        self._private_paths = set(policy.private_paths)
        site_directories = [*site.getsitepackages([sys.prefix, sys.base_prefix]), site.getusersitepackages()]
        self._protected_paths = {
            *self._judge_directories,
            *self._private_paths,
            *policy.user_directories,
            *map(os.path.realpath, site_directories),
        }
        self._paths: set[str] = set()
        self._scanned_directories: set[str] = set()
        self._mirror_directories: set[str] = set()
        self._resolve_directory = functools.cache(os.path.realpath)

    def add_tree(self, tree: str) -> None:
        """Grant `tree`, except the protected paths inside it. Landlock has no rule that excludes a subtree."""
        self._paths.update(split_tree(tree, self._protected_paths))

    def add_package(self, directory: str) -> None:
        """Grant a package's directory, and the permitted targets of the symbolic links in it."""
        package_name, target = os.path.basename(directory), os.path.realpath(directory)
        if self._may_follow(package_name, target):
            self.add_tree(target)
            self._follow_links(target, package_name)

    def add_libraries(self, directory: str) -> None:
        """Grant the shared libraries in `directory`, with a single rule if it is unrelated to protected paths."""
        is_granted_recursively = not self._contains_protected_path(directory) and not self._is_private(directory)
        if is_granted_recursively:
            self._paths.add(directory)
        for name in filter(_SHARED_LIBRARY_NAME.fullmatch, glob.glob("*.so*", root_dir=directory)):
            target = self._resolve_path(f"{directory}/{name}")
            if os.path.dirname(target) == directory:
                is_permitted = not is_granted_recursively and target not in self._protected_paths
            else:
                is_permitted = self._may_follow(f"{os.path.basename(directory)}/{name}", target)
            if is_permitted and os.path.isfile(target):
                self._paths.add(target)

    def get_paths(self) -> set[str]:
        """Return the granted paths, replacing all the entries of a mirrored directory with the directory.

        Every fork copies the ruleset, so one rule for each linked file would slow each verdict down.
        """
        paths = set(self._paths)
        for directory in sorted(self._mirror_directories - self._protected_paths, key=len, reverse=True):
            entries = {f"{directory}/{name}" for name in os.listdir(directory)}
            if entries - {f"{directory}/__pycache__"} <= paths:
                paths -= entries
                paths.add(directory)
        return set(filter(os.path.exists, paths))

    def _follow_links(self, directory: str, package_path: str) -> None:
        """Grant the permitted link targets under `directory`, whose path from the import root is `package_path`."""
        if directory in self._scanned_directories or directory in self._protected_paths:
            return
        self._scanned_directories.add(directory)
        if not os.access(directory, os.R_OK | os.X_OK):
            return
        for entry in list(os.scandir(directory)):
            if entry.is_symlink():
                self._follow_link(f"{package_path}/{entry.name}", self._resolve_path(entry.path))
            elif entry.is_dir():
                self._follow_links(entry.path, f"{package_path}/{entry.name}")

    def _follow_link(self, package_path: str, target: str) -> None:
        if not self._may_follow(package_path, target):
            return
        if os.path.isfile(target):
            self._paths.add(target)
        elif os.path.isdir(target):
            self.add_tree(target)
            self._follow_links(target, package_path)
        else:
            return  # a dangling link, a device or a socket
        if _is_mirror(package_path, target):
            for _ in range(package_path.count("/")):
                target = os.path.dirname(target)
                self._mirror_directories.add(target)

    def _may_follow(self, package_path: str, target: str) -> bool:
        """Return whether the link at `package_path` may expose `target`.

        uv, conda and Nix link `torch/nn/init.py` to a path that ends in `torch/nn/init.py`. Such a mirror is part of
        the package wherever the cache is. Any other link must not lead into a private path or above a protected one,
        and elsewhere in the home or working directory it may lead only to code.
        """
        if target in self._protected_paths or any(_is_within(target, path) for path in self._judge_directories):
            return False
        if _is_mirror(package_path, target):
            return True
        if self._is_private(target) or self._contains_protected_path(target):
            return False
        return _is_code(package_path, target) or not any(_is_within(target, path) for path in self._protected_paths)

    def _is_private(self, path: str) -> bool:
        return any(_is_within(path, private_path) for private_path in self._private_paths)

    def _contains_protected_path(self, directory: str) -> bool:
        return any(_is_within(path, directory) for path in self._protected_paths)

    def _resolve_path(self, path: str) -> str:
        """Return `os.path.realpath(path)`, resolving each parent directory only once."""
        if not os.path.islink(path):
            return path
        directory, name = os.path.split(os.path.join(os.path.dirname(path), os.readlink(path)))
        target = os.path.normpath(os.path.join(self._resolve_directory(directory), name))
        return os.path.realpath(target) if os.path.islink(target) else target


def _is_within(path: str, directory: str) -> bool:
    return f"{path}/".startswith(f"{directory.rstrip('/')}/")


def _is_mirror(package_path: str, target: str) -> bool:
    return target.endswith(f"/{package_path}")


def _is_code(package_path: str, target: str) -> bool:
    """Return whether a link names a package directory, a module or a shared library."""
    if os.path.isdir(target):
        return os.path.exists(f"{target}/__init__.py")
    return package_path.endswith((".py", ".pyc")) or bool(_SHARED_LIBRARY_NAME.fullmatch(package_path))


def _find_package_directories() -> Iterator[str]:
    """Yield the directories of the standard library and of every loaded package except the judge."""
    yield os.path.dirname(os.__file__)
    if extension_directory := sysconfig.get_config_var("DESTSHARED"):
        yield extension_directory
    for name, module in list(sys.modules.items()):
        is_third_party = "." not in name and name != "judge" and name not in sys.stdlib_module_names
        if is_third_party and (spec := getattr(module, "__spec__", None)):
            yield from filter(os.path.isdir, spec.submodule_search_locations or ())


def _find_library_directories() -> set[str]:
    """Return the directories in which the dynamic loader will find a library that a runner loads."""
    with open("/proc/self/maps") as maps:
        mapped_files = {line.split(maxsplit=5)[-1].rstrip("\n") for line in maps}
    directories = {os.path.dirname(file) for file in mapped_files if re.fullmatch(r"/.*/lib[^/]*\.so[^/]*", file)}
    # conda links the libraries of the standard extension modules into this directory.
    return {*directories, os.path.realpath(f"{sys.base_prefix}/lib")}
