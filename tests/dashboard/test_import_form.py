"""With blurring on, the import form shows no name that may be a post until it is asked to."""

import pytest
from streamlit.testing.v1 import AppTest
from support.pages import run

from relook.core.store.reviewers import Preferences


def form(content):
    from relook.core.importing.files import File
    from relook.dashboard import session
    from relook.dashboard.components import import_form

    session.become("lead")
    import_form.options_for([File("x.csv", content.encode())], str(hash(content)), "form", "d")


def shown(app):
    return " ".join(str(one.proto) for one in app.main if hasattr(one, "proto"))


@pytest.mark.parametrize(
    "content", ["text,label\na,you Brullan lot\nb,fine", "text,label,you Brullan lot\na,ok,ok"]
)
def test_a_name_that_may_be_a_post_waits_for_a_switch(monkeypatch, content):
    monkeypatch.setattr("relook.dashboard.session.preferences", lambda: Preferences(blur=True))
    app = run(AppTest.from_function(form, args=[content], default_timeout=60))
    assert "Brullan" not in shown(app)
    next(one for one in app.toggle if "names" in one.label).set_value(True)
    assert "Brullan" in shown(run(app))
