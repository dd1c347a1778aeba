"""The native back end: a zygote whose forks confine themselves with Landlock and seccomp.

In the judge: `backend`, `zygote_client` and `runner_process`.
In the zygote: `zygote_main`, `zygote` and `warmup`.
The confinement: `policy`, `confinement`, `landlock`, `readable_paths` and `seccomp`.
"""
