"""Running a page without a browser, which is quick but sees no chart, key or component."""

import sys
from unittest import mock

from streamlit.testing.v1 import AppTest


def without_plugins():
    """Streamlit reads every installed package to look for components, and Relook uses none."""
    return mock.patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", list)


def script(views):
    from importlib import import_module

    from relook.dashboard import changes, navigation, session
    from relook.dashboard.components import sidebar

    session.become("lead")
    changes.begin()
    sidebar.show(navigation.prepare(views[-1]), views[-1])
    for view in views:
        import_module(f"relook.dashboard.views.{view}").show()


def app_of(*views):
    return AppTest.from_function(script, args=[views], default_timeout=60)


def run(app):
    """AppTest makes up every header, and leaves its script as the main module for later tests."""
    main = sys.modules["__main__"]
    try:
        with mock.patch("relook.dashboard.session.signed_in", lambda: ""), without_plugins():
            app = app.run()
    finally:
        sys.modules["__main__"] = main
    assert not app.exception and not app.error
    return app
