"""The connection to the Docker engine, and the image that the Docker back end runs."""

import contextlib
import functools
import hashlib
import io
import sys
import tarfile
from collections.abc import Collection, Iterator

lazy import docker

from judge import __version__
from judge.errors import JudgeError, NoSandboxError
from judge.sandbox.bundle import RUNNER_PACKAGES, collect_source_files, pin_requirements
from judge.util.extras import require_extra

# These are not installed on other platforms, so there is no local version to pin.
_LINUX_REQUIREMENTS = {"landlockpy": "landlockpy~=0.2.0", "pyseccomp": "pyseccomp>=0.1.2"}
_DOCKERFILE = "judge/sandbox/docker/Dockerfile"


@contextlib.contextmanager
def connect_engine() -> Iterator[docker.APIClient]:
    """Yield a client of the engine that the `docker` command uses. Its errors become `NoSandboxError`."""
    require_extra("docker", "The Docker sandbox", NoSandboxError)
    try:
        with docker.from_env().api as api:
            yield api
    except docker.errors.APIError as error:
        raise NoSandboxError(f"The Docker engine rejected a request: {error.explanation}.") from None
    except (docker.errors.DockerException, OSError) as error:
        # The SDK keeps only the text of the underlying error.
        if "PermissionError" in repr(error) or "Access is denied" in repr(error):
            raise NoSandboxError(
                "Permission to use the Docker engine's socket was denied. Join the group `docker` and log in again, "
                "or set DOCKER_HOST to a rootless engine."
            ) from None
        raise NoSandboxError(
            "Cannot connect to a Docker engine. Start Docker Desktop or the `docker` service; if the engine is "
            "remote, check DOCKER_HOST."
        ) from None


@functools.cache
def get_image_tag() -> str:
    """Return a tag that includes a digest of the image's code, so that a judge never uses another version's image."""
    return f"layerjudge-runner:{__version__}-{hashlib.sha256(_create_build_context()).hexdigest()[:12]}"


def is_image_built(api: docker.APIClient) -> bool:
    """Return whether the engine has the image for this version of the code."""
    return bool(api.images(get_image_tag(), quiet=True))


def is_image_available() -> bool:
    """Return whether an engine is reachable and has the image."""
    try:
        with connect_engine() as api:
            return is_image_built(api)
    except NoSandboxError:
        return False


def build_image(base_image: str | None = None, packages: Collection[str] = ()) -> Iterator[str]:
    """Build the image, adding `packages` to those of every runner, and yield the engine's progress messages."""
    build_arguments = {
        "BASE": base_image or f"python:3.{sys.version_info.minor}-slim",
        "MODULES": ", ".join(sorted({*RUNNER_PACKAGES, *packages, *_LINUX_REQUIREMENTS})),
        "REQUIREMENTS": " ".join([*pin_requirements(packages), *_LINUX_REQUIREMENTS.values()]),
    }
    with connect_engine() as api:
        for event in api.build(
            fileobj=io.BytesIO(_create_build_context()),
            custom_context=True,
            dockerfile=_DOCKERFILE,
            tag=get_image_tag(),
            buildargs=build_arguments,
            forcerm=True,
            rm=True,
            decode=True,
        ):
            if "error" in event:
                raise JudgeError(f"The image could not be built on {build_arguments['BASE']}: {event['error']}")
            if "stream" in event:
                yield event["stream"]
            elif "status" in event and not event.get("progress"):  # a base layer's download started or finished
                yield f"{event.get('id', '')} {event['status']}\n".lstrip()


@functools.cache
def _create_build_context() -> bytes:
    """Return a reproducible tar archive of the sandbox layer and the layers that it imports."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, content in sorted(collect_source_files("sandbox").items()):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return archive.getvalue()
