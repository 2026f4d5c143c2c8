import pytest

from linkcheck.core.crawling import actions

SITE = "https://a.test"


@pytest.mark.parametrize(
    "link",
    [
        "/wp-admin/post.php?post=4&action=trash&_wpnonce=ab12",
        "/themes.php?stylesheet=x&_wpnonce=ab12",
        "/ratethread.php?tid=4&rating=5&my_post_key=ab12",
        "/comment.php?action=approvecomment&c=3",
        "/course/mod.php?sesskey=Zx9&hide=4",
        "/doku.php?id=start&do=logout&sectok=1f",
        "/index.php?option=com_content&task=articles.unpublish",
        "/index.php?route=account/address/delete&address_id=2",
        "/index.php?title=Special:UserLogout",
        "/wiki/Special:UserLogout",
        "/session/end",
        "/abmelden",
        "/de/konto/abmelden.php",
        "/posts/17/delete",
        "/posts/delete/17",
        "/posts/zq12-wx34-yv56-ut78/delete",
        "/deleteComment.php?id=7",
        "/newsletter/unsubscribe?u=me",
        "/list.php?del=12",
        "/shop/?add-to-cart=12",
        "/logout;jsessionid=AB12",
        "/items/4/delete;jsessionid=AB12",
        "/Delete.jsf?id=4",
        "/files/report.pdf?action=delete",
    ],
)
def test_what_is_left_alone_by_its_url(link):
    assert actions.evidence(SITE + link).startswith("Fetching it might change something")


@pytest.mark.parametrize(
    ("link", "text"),
    [
        ("/blog/how-to-delete-your-account", "How to delete your account"),
        ("/2024/05/remove-stains/", "Remove stains"),
        ("/?p=12", "Remove stains from a kiln"),
        ("/api/delete.html", "The delete method"),
        ("/search?q=delete", "Search"),
        ("/policies/refund", "Refunds"),
        ("/images/install/step1.png?nonce=ab12", ""),
        ("/files/report.pdf?X-Amz-Signature=ab&Expires=9&token=c", "Report"),
        ("/download.php?file=3&_wpnonce=ab12", "Download"),
        ("/wp-admin/css/login.css?ver=6", ""),
        ("/index.php?title=Deleted_scenes&action=history", "History"),
        ("/authorize?client_id=x&nonce=ab12", "Sign in"),
        ("/topics/administration-of-estates", "Estates"),
    ],
)
@pytest.mark.parametrize("is_signed_in", [False, True])
def test_what_only_reads_is_checked(link, text, is_signed_in):
    assert not actions.evidence(SITE + link, text, is_signed_in=is_signed_in)


@pytest.mark.parametrize(
    ("link", "text"),
    [
        ("/wp-admin/post-new.php", "Post"),
        ("/admin_users.php", "Users"),
        ("/administrator/index.php", ""),
        ("/node/4/edit", "Change"),
        ("/doku.php?id=start&do=edit", ""),
        ("/reference/operators/delete", "delete"),
        ("/x/4", "Löschen"),
        ("/x/4", "Supprimer ce commentaire"),
        ("/bye", "Log out"),
        ("/x/4", "削除"),
        ("/users/sign_out.json", ""),
        ("/logout/all", ""),
        ("/j_spring_security_logout", ""),
        ("/index.php?page=logout", ""),
        ("/index.php?q=node/4/delete", ""),
        ("/posts/4/delete.json", ""),
        ("/files/delete/report.pdf", ""),
        ("/cart/remove/12/3", ""),
        ("/cart/clear", ""),
        ("/orders/4/refund", ""),
        ("/?delete=my-post", ""),
    ],
)
def test_with_credentials_any_sign_is_enough(link, text):
    assert actions.evidence(SITE + link, text, is_signed_in=True)
    assert not actions.evidence(SITE + link, text)


def test_markup_that_asks_for_a_confirmation_is_enough():
    assert "confirmation" in actions.evidence(f"{SITE}/x/4", "×", is_marked=True)
