"""The process that scores posts: `python -m relook.jobs.predicting MODEL POSTS.json OUT.npy`."""

import json
import os
import sys
from pathlib import Path

import numpy as np

from relook.core.contrastive.encoder import predict
from relook.core.errors import RelookError
from relook.jobs.processes import die_with_parent

if __name__ == "__main__":
    die_with_parent()
    model, posts, outputs = map(Path, sys.argv[1:])
    try:
        np.save(outputs, predict(model, json.loads(posts.read_text())))
    except RelookError as error:
        sys.exit(str(error))  # the parent shows the log's last line
    os._exit(0)
