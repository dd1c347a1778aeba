"""The documented import path of `Cluster`."""

from judge.cluster.client import Cluster

__all__ = ["Cluster"]
