"""Fixtures that start a private Docker engine."""

import contextlib

import pytest


@pytest.fixture(scope="session")
def docker_address(skip_or_fail):
    """The address of a real engine that has the base image."""
    try:
        from tests.support.docker_engine import EngineUnavailableError, import_base_image, start_engine
    except ImportError as error:
        skip_or_fail(str(error))
    try:
        with start_engine() as address:
            import_base_image(address)
            yield address
    except EngineUnavailableError as error:
        skip_or_fail(str(error))


@pytest.fixture(scope="module")
def docker_client(docker_address):
    """A client of that engine. DOCKER_HOST is set to it too."""
    import docker

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", docker_address)
        for name in "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH":
            patch.delenv(name, raising=False)
        with contextlib.closing(docker.DockerClient(docker_address, timeout=300)) as client:
            yield client
