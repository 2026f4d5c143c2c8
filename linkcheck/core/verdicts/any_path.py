"""What the page that a site gives for any path stands for: a missing page, or one that we can't see past."""

from urllib.parse import unquote

from linkcheck.core.documents.page import Page
from linkcheck.core.model.reply import Reply
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import absence, naming, shells, walls
from linkcheck.core.verdicts.content import Content

_OF_A_STORED_FILE = frozenset({"etag", "last-modified", "accept-ranges"})


def reason(made_up: str, page: Page, content: Content, reply: Reply, has_fragment: bool) -> str:
    """The reason to give a link that gets this page too. `has_fragment` is true if a redirect added one."""
    has_lost_the_path = naming.is_home(page.url) and not has_fragment
    if has_lost_the_path or absence.weigh(content, "/").is_suspect:
        return "soft_404"
    is_above = naming.address(made_up).startswith(f"{naming.address(page.url)}/")
    if is_above and not (has_fragment or content.has_password_field or naming.is_in_query(made_up, page.url)):
        return "soft_404"  # such as a wiki's list of pages, whose scripts can't know what was asked for
    if not reply.truncated and (shells.is_shell(page, content) or shells.may_be_filled_in(page, content)):
        return "needs_browser"
    # A server that hands out one stored file for any path has not looked at the path, and leaves that to the app.
    if not _OF_A_STORED_FILE.isdisjoint(reply.headers) and shells.has_an_app(page):
        return "needs_browser"
    if content.length < walls.MOST_TEXT and content.all_links <= walls.MOST_LINKS:
        if content.has_password_field:
            return "login_required"
        if content.has_scripts and shells.has_empty_mount_point(page):
            return "needs_browser"  # its text may only be a note for search engines
        if walls.may_be_a_gate(content):
            return "forbidden"
    leads_back = naming.is_in_query(made_up, page.url) and "/" in unquote(Location(page.url).query)
    return "forbidden" if leads_back else "soft_404"
