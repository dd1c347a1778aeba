"""GitHub Classroom and Classroom 50: one cloned repository for each student."""

from collections import defaultdict
from collections.abc import Collection
from typing import override

from judge.course.lms.base import DownloadSource, LmsAdapter
from judge.course.lms.file_names import list_common_prefixes
from judge.course.students.model import Student, normalize_identifier
from judge.course.uploads.archive import UploadedFile
from judge.course.uploads.model import Download, Upload

_PARENT_SUFFIX = "-submissions"


class GitHubClassroomAdapter(LmsAdapter):
    """Clones named `{assignment}-{username}`. Lateness is unknown, since a student can set any commit time."""

    name = "github"
    display_name = "GitHub Classroom"
    download_id_titles = ("githubusername", "githublogin", "github")

    @override
    def read_download(self, source: DownloadSource) -> Download | None:
        top_directories = {file.path[0] for file in source.files if len(file.path) > 1}
        is_wrapped = len(top_directories) == 1 and (source.is_archive or min(top_directories).endswith(_PARENT_SUFFIX))
        depth = 1 if is_wrapped else 0
        files_by_clone: defaultdict[str, list[UploadedFile]] = defaultdict(list)
        skipped_files, repository_names = [], set()
        for file in source.files:
            if len(file.path) > depth + 1:
                files_by_clone[file.path[depth]].append(UploadedFile(file.path[depth + 1 :], file.load))
                if file.is_repository and len(file.path) == depth + 2:
                    repository_names.add(file.path[depth])
            elif not file.is_directory:
                skipped_files.append(file)
        code_count = sum(file.suffix in (".py", ".ipynb") or file.is_archive for file in skipped_files)
        if not files_by_clone or (code_count > 1 and not source.is_forced):
            return None
        parent_name = min(top_directories) if is_wrapped else source.name
        prefix = self._find_prefix(source, parent_name, files_by_clone.keys())
        if prefix is None and (source.is_forced or len(repository_names) == len(files_by_clone) > 1):
            prefix = next(reversed(list_common_prefixes(files_by_clone, "-")), "")
        if not prefix and not source.is_forced:
            return None
        uploads = [
            Upload(Student(name.removeprefix(f"{prefix}-") or name), files) for name, files in files_by_clone.items()
        ]
        return Download(uploads, [file.name for file in skipped_files])

    def _find_prefix(self, source: DownloadSource, parent_name: str, clone_names: Collection[str]) -> str | None:
        """Return the part before the usernames, if the parent directory's name or the roster shows what it is."""
        prefixes = list_common_prefixes(clone_names, "-")
        if parent_name.endswith(_PARENT_SUFFIX) and parent_name.removesuffix(_PARENT_SUFFIX) in prefixes:
            return parent_name.removesuffix(_PARENT_SUFFIX)
        if not source.roster:
            return None
        index = source.roster.table.find_column(*self.download_id_titles)
        usernames = {normalize_identifier(row[index]) for row in source.roster.rows if index is not None}
        usernames = usernames or {normalize_identifier(student.login) for student in source.roster.students}
        for prefix in prefixes:
            match_count = sum(normalize_identifier(name[len(prefix) + 1 :]) in usernames for name in clone_names)
            if match_count * 2 > len(clone_names):
                return prefix
        return None
