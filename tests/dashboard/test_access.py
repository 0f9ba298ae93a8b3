"""Reading the users file."""

import pytest

from relook.dashboard.access import Access


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Ann\n# bo: lead\n\n", {"Ann": "lead"}),
        ("ann: lead\n Bo Li :\tReviewer ", {"ann": "lead", "Bo Li": "reviewer"}),
        ("urn:acme:ann\nteam:lead", {"urn:acme:ann": "lead", "team:lead": "lead"}),
        ("urn:acme:bo: reviewer", {"urn:acme:bo": "reviewer"}),
        ("bo\nBO: reviewer", {"BO": "reviewer"}),
        ("bo: reviewer\nbo: lead\nbo", {"bo": "reviewer"}),
        ("bo: reviewer\nbo: Annotator\nbo: reviewer", {"bo": "annotator"}),
    ],
)
def test_names_and_roles(save, lines, expected):
    assert dict(Access(users=save("users.txt", lines)).allowed().values()) == expected


@pytest.mark.parametrize("line", ["bo: reviwer", "bo:reviewer", "bo:", "bo: reviewer # new"])
def test_a_mistyped_role_does_not_admit_the_user(save, line):
    assert "bo" not in Access(users=save("users.txt", line)).allowed()


def test_only_a_listed_name_leads_behind_sign_in_and_everyone_does_without(save):
    """Streamlit shows a page no headers, and so no name, while its tab is disconnected."""
    access = Access(user_header="User", users=save("users.txt", "Ann"))
    assert [access.role(name) for name in ("ann", "eve", "")] == ["lead", *["annotator"] * 2]
    assert Access().role("") == "lead"
