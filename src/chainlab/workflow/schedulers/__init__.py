"""How the cluster profiles submit, follow and cancel jobs on Slurm, Grid Engine, PBS and LSF."""

from chainlab.workflow.schedulers.commands import cancel, status, submit

__all__ = ["cancel", "status", "submit"]
