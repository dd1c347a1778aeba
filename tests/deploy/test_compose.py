import os
import re
import subprocess
import sys
import tomllib

import psutil
import pytest
import yaml

from tests.support.polling import wait_until


@pytest.fixture(scope="module")
def services(root):
    return yaml.safe_load((root / "deploy/compose.yaml").read_text())["services"]


@pytest.mark.usefixtures("judge")
def test_site_command_passes_health_check(services, root, tmp_path):
    """Runs outside a container, on loopback with SQLite, so that no image has to be pulled."""
    site = services["judge"]
    local_arguments = {"0.0.0.0": "127.0.0.1", "8000": "0"}
    environment = {name: re.sub(r"\$\{.*\}", "judge.example.edu", value) for name, value in site["environment"].items()}
    environment |= {"JUDGE_HOME": str(tmp_path), "JUDGE_SET": str(root), "DATABASE_URL": f"sqlite:///{tmp_path}/db"}
    command = [sys.executable, "-m", *(local_arguments.get(argument, argument) for argument in site["command"])]
    with subprocess.Popen(command, env={**os.environ, **environment}, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("https://judge.example.edu" in line for line in server.stdout)
            (port,) = {connection.laddr.port for connection in psutil.Process(server.pid).net_connections()}
            check_command = [
                sys.executable,
                *(part.replace("8000", str(port)) for part in site["healthcheck"]["test"][2:]),
            ]
            assert wait_until(lambda: subprocess.run(check_command, env={"no_proxy": "*"}).returncode == 0)
        finally:
            server.terminate()


def test_only_proxy_publishes_ports(services):
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]


def test_build_context_includes_wheel_sources(root):
    project = tomllib.loads((root / "pyproject.toml").read_text())
    included_patterns = re.findall(r"^!(.+)", (root / "deploy/Dockerfile.dockerignore").read_text(), re.MULTILINE)
    wheel_sources = project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    assert {*wheel_sources, project["project"]["readme"]} <= set(included_patterns)
    extras = re.search(r"/source\[(.+)\]", (root / "deploy/Dockerfile").read_text())[1].split(",")
    assert {*extras} <= project["project"]["optional-dependencies"].keys()
