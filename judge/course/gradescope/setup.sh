#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
umask 022 # submissions may run as another user, who must be able to read Python
cd /autograder/source
export PATH="/opt/layerjudge/venv/bin:$PATH"

# A base image that has every dependency is used unchanged. Ubuntu 22.04's Python is too old, so uv installs one.
if ! python3 -m judge.course.gradescope --check 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates libseccomp2 python3-pip
    /usr/bin/python3 -m pip install --no-cache-dir --target /opt/layerjudge/uv uv
    export PATH="$PATH:/opt/layerjudge/uv/bin" UV_PYTHON_INSTALL_DIR=/opt/layerjudge/python UV_NO_CACHE=1
    uv venv --python "$(<python-version)" /opt/layerjudge/venv
    uv pip install --python /opt/layerjudge/venv --compile-bytecode --torch-backend cpu -r requirements.txt
    hash -r
    python3 -m judge.course.gradescope --check
fi
