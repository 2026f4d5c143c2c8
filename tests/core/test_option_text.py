import pytest

from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import Options

TYPESET = ["Bericht\u00a0März", "Team 👩\u200d💻", "می\u200cخواهم", "9.41\u202fAM"]


@pytest.mark.parametrize("text", TYPESET)
def test_titles_and_paths_may_hold_what_a_header_may_not(text):
    options = Options().updated({"title": text, "logo": text}, "options")
    assert options.title == options.logo == text
    for given in (
        {"user_agent": text},
        {"header": {"X-Token": text}},
        {"cookie": f"a={text}"},
        {"basic_auth": f"a:{text}"},
        {"hosts": {"a.test": {"user_agent": text}}},
        {"hosts": {"a.test": {"headers": {"X-Token": text}}}},
    ):
        with pytest.raises(UsageError, match="invisible characters"):
            Options().updated(given, "options")


@pytest.mark.parametrize("name", ["title", "user_agent"])
@pytest.mark.parametrize("character", "\n\r\x00\x1b\x85\u2028\u202e\ud800", ids=ascii)
def test_no_text_may_break_a_line_or_steer_a_terminal(name, character):
    with pytest.raises(UsageError, match="control characters"):
        Options().updated({name: f"a{character}b"}, "options")
