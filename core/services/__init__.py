"""One function for each thing that a user can do. Every front door calls these.

Front doors do not import the store, so the records that services take and give are named here,
with the way to open the workspace that a User needs.
"""

from relook.core.store.datasets import Dataset
from relook.core.store.entries import SharedRound
from relook.core.store.reviewers import Preferences
from relook.core.store.rounds import Round
from relook.core.store.runs import UNFINISHED, Kind, Run, Status
from relook.core.store.workspace import Workspace, open_workspace

__all__ = ["UNFINISHED", "Dataset", "Kind", "Preferences", "Round", "Run", "Status", "Workspace"]
__all__ += ["SharedRound", "open_workspace"]
