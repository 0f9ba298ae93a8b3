"""What the fork server loads, once for all the processes that are forked from it."""

import gc
import inspect
from importlib import import_module
from pkgutil import walk_packages

import py3langid
from sklearn.preprocessing import StandardScaler
from transformers.conversion_mapping import get_checkpoint_conversion_mapping

import relook
from support.pages import without_plugins
from support.tiny import train_quickly

LOADED_ON_USE = (
    "alembic.command",
    "anyio._backends._asyncio",
    "pandas.core.reshape.reshape",
    "pyarrow.dataset",
    "pytest",
    "sqlalchemy.dialects.postgresql.psycopg",
    "streamlit.emojis",
    "streamlit.material_icon_names",
    "support.forking",
    "transformers.models.bert.modeling_bert",
    "transformers.models.bert.tokenization_bert",
    "umap",
    "uvicorn",
)

for module in walk_packages(relook.__path__, "relook."):
    if ".migrations" not in module.name:
        import_module(module.name)
for name in LOADED_ON_USE:
    import_module(name)
train_quickly()
without_plugins().start()
# The first call of each fills a cache. None of them starts a thread, which a fork would lose.
inspect.getmodule(inspect.currentframe())
py3langid.classify("a post")
get_checkpoint_conversion_mapping("bert")
StandardScaler().fit([[0]])
gc.freeze()
