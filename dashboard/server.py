"""The dashboard's process: `python -m relook.dashboard.server PORT ACCESS_AS_JSON`."""

import json
import sys
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from relook.core.importing.limits import FILE_BYTES
from relook.dashboard import app, downloads, session
from relook.dashboard.access import Access
from relook.dashboard.gate import Gate
from relook.dashboard.outages import NoErrorDialogs
from relook.jobs.processes import die_with_parent

# Set here, so that they hold from any working folder.
OPTIONS: dict[str, Any] = {
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": FILE_BYTES // 10**6,
    "server.enableAgentApi": False,
    "server.enableStaticServing": False,
    # While a run collects garbage before its rerun, a click on another page would be overruled.
    "runner.postScriptGC": False,
    "browser.gatherUsageStats": False,
    "logger.hideWelcomeMessage": True,  # which looks up this machine's address on the internet
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    # A table's own download would bypass the guard against spreadsheet formulas.
    "client.disableDataExport": True,
    "global.disableWidgetStateDuplicationWarning": True,
    "theme.light.primaryColor": "#2563a8",
    "theme.dark.primaryColor": "#4a8ad4",
    "theme.baseFontSize": 15,
}

if __name__ == "__main__":
    die_with_parent()
    port, access = int(sys.argv[1]), Access(**json.loads(sys.argv[2]))
    session.access = access
    middleware = [Middleware(Gate, access=access), Middleware(NoErrorDialogs)]
    server = st.App(app.show, routes=[downloads.ROUTE], middleware=middleware)
    server.run(config=OPTIONS | {"server.address": access.host, "server.port": port})
