# The multi-user site. The build context is the project's root.
FROM python:3.15-slim
RUN apt-get update && apt-get install -y --no-install-recommends libseccomp2 && rm -r /var/lib/apt/lists/*

COPY . /source
# The root is read-only at run time, so everything is compiled now.
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend cpu "/source[server,postgres]" \
    && python -c "import compileall, os; compileall.compile_dir(os.path.dirname(os.__file__), quiet=2)" \
    && useradd --uid 1000 --create-home judge \
    && install -d -o judge -m 700 /data

USER judge
WORKDIR /data
