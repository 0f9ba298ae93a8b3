"""A container may run under an account that the system has no name for."""

import pytest
from streamlit.testing.v1 import AppTest
from support import pages


@pytest.mark.usefixtures("workspace")
def test_the_content_notice_opens_and_proposes_a_name(monkeypatch):
    for variable in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    app = pages.run(
        AppTest.from_string("from relook.dashboard.views import welcome; welcome.show()")
    )
    assert app.text_input("first_name").value == "lead"
