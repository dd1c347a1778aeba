"""The code that runs in the same process as a submission.

Three processes take part:

    judge --(fork requests)--> zygote --(fork)--> runner
      |                                              |
      +---- job and inputs -->      <-- outputs -----+

The judge is trusted. The zygote has imported torch and receives only resource limits. Each runner confines itself and
then reads one submission. From then on the runner is untrusted, including its copy of this package.

This package cannot be read after confinement, so the runner must not import any part of `judge` lazily.
"""
