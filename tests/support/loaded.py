"""What the fork server loads, once for all the processes that are forked from it."""

import gc
from importlib import import_module
from pkgutil import walk_packages

import relook
from support.pages import without_plugins
from support.tiny import compute_in_float32

LOADED_ON_USE = (
    "alembic.command",
    "pyarrow.dataset",
    "pytest",
    "sqlalchemy.dialects.postgresql.psycopg",
    "support.forking",
    "transformers.models.bert.modeling_bert",
    "transformers.models.bert.tokenization_bert",
    "umap",
    "uvicorn",
)

gc.set_threshold(100_000)
for module in walk_packages(relook.__path__, "relook."):
    if ".migrations" not in module.name:
        import_module(module.name)
for name in LOADED_ON_USE:
    import_module(name)
compute_in_float32()
without_plugins().start()
gc.freeze()
