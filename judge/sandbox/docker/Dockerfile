# The image of the Docker sandbox, built by `judge doctor --build-image`. It has the runner's code and no problem set.
ARG BASE
FROM $BASE
USER 0

# A base image that has every module is used unchanged. Any other needs python3 with pip, and apt if it lacks libseccomp.
ARG MODULES
ARG REQUIREMENTS
RUN python3 -c "import $MODULES" 2>/dev/null || { \
      { python3 -c "import ctypes; ctypes.CDLL('libseccomp.so.2')" 2>/dev/null \
        || { apt-get update && apt-get install -y --no-install-recommends libseccomp2; }; } \
      && PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --no-cache-dir uv \
      && python3 -m uv pip install --python "$(command -v python3)" --break-system-packages \
        --no-cache --compile-bytecode --torch-backend cpu $REQUIREMENTS \
      && python3 -c "import compileall, os; compileall.compile_dir(os.path.dirname(os.__file__), quiet=2)"; }

COPY judge /opt/layerjudge/judge
WORKDIR /opt/layerjudge
RUN python3 -m compileall -q judge

USER 65534:65534
HEALTHCHECK NONE
ENTRYPOINT ["python3", "-m", "judge.sandbox.docker.relay"]
