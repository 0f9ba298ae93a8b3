"""One function for each thing that a user can do. Every front door calls these.

Front doors do not import the store, so the records that services take and give are named here.
"""

from relook.core.store.datasets import Dataset
from relook.core.store.rounds import Round
from relook.core.store.runs import Kind, Run, Status

__all__ = ["Dataset", "Kind", "Round", "Run", "Status"]
