"""With credentials, what is shaped like an action, a token or settings is followed only if it is known to read."""

import pytest

from linkcheck.core.crawling import actions, shapes
from linkcheck.core.urls import Location

ACTING = """
/bills/9/pay /orders/4/ship /users/3/promote /invoices/7/send /orders/4/frobnicate /bestellungen/4/versenden
/orders/4/mark-paid /orders/4/hand-over /tickets/5/mark-as-read /leads/5/qualify-as-hot /users/3/make_admin
/invoices/7/sendReminder /users/ann/demote /users/ann/sudo /orders/INV-1042/expedite /orders/2021/dunning
/vm/3f2b8c1e-5a4d-4e6f-8a9b-0c1d2e3f4a5b/hibernate /posts/12/pin /posts/12/sticky.json /orders/4/dismiss
/orders/ship/4 /orders/dunning/4 /pay/9 /star/node/12 /orders/4/status/paid /notifications/clear /cron/run
/ship.php?id=4 /index.php?route=order/ship&order_id=4 /index.php?q=node/4/promote /orders/4?status=paid /list.php?pay=9
/inbox.php?box=2&key=9d41c07be2&set=seen /inbox.php?box=2&set=seen /inbox?seen=1 /x?token=abc /x?h=9d41c07be2
/flag/flag/bookmark/12?destination=/node/12&token=Qm7_xT0aLw93bKe5nZ1cVh8sJd6fYu4rGp2iNo0WxEs /x?t=9d41c07be2aa
/verify/Qm7xT0aLw93bKe5nZ1cVh8sJd6fYu4rG /ann/kiln/commit/4?style=split /ann/kiln/pulls/1/files?whitespace=ignore-all
/?lang=de-DE /search?q=clay&theme=dark /user/settings /ann/kiln/settings/actions/runners /account/api-keys
/wiki/Special:Preferences /index.php?title=Special:Preferences /konto/einstellungen /ucp.php?i=2
/notifications/mark-all-read /clear-cache /posts/12/make-sticky /posts/12/mark-as-read /blog/12/pin
/reset-password/9d41c07be29d41c07be2 /invites/Ab3dEf5GhI /accounts/password_change/ /managetoken.php
/locale/fr /doRestart
"""
READING = """
/ /about /orders /orders/4 /orders/4/items /products/31/reviews /products/31/reviews/7 /orders/4/invoice /orders/view/4
/questions/812/why-does-my-glaze-crawl /questions/812/make-your-own-glaze /articles/55/salt-firing /posts/12/hello-world
/kilns/7/salt-firing /people/7/ann-lee /blog/2021/autumn-firing /blog/2021/05/spring /2021/05/12/make-glaze-now
/2024/05/spring/ /news/2024/send-off /t/glazes/123/4 /blog/page/2 /forum/topic/4 /users/ann /users/ann/repos
/search?q=clay&page=2 /search?q=clay&finish=matt /?s=delete /?p=12 /?page_id=2 /orders?status=paid&sort=date&dir=asc
/viewtopic.php?f=1&t=12&start=20 /inbox.php?box=2 /index.php?title=Send&action=history /list?cursor=YWJjMTIzNDU2
/ann/kiln/issues?state=closed&labels=3 /ann/kiln/pulls/1/files /ann/kiln/commit/9d41c07be29d41c07be29d41c07be29d41c07be2
/ann/kiln/src/commit/9d41c07be29d41c07be29d41c07be29d41c07be2/README.md /docs/configuration /docs/deploy /help/settings
/files/7/report.pdf?token=9d41c07be2 /download.php?file=3&key=9d41c07be2 /wiki/Run /services/design/web /shop?brand=acme
/start-here/ /make-a-booking /product/ship-model /blog/12/make-glaze-now
/tags/security /t/delete-user/991/3 /archive/2023/ /projects/demo/wiki/Deploy /list?pageToken=9d41c07be2
"""


def doubts(link):
    url = f"https://a.test{link}"
    return [*shapes.of_any_kind(Location(url)), *filter(None, [actions.evidence(url, is_signed_in=True)])]


@pytest.mark.parametrize("link", ACTING.split())
def test_what_may_act_is_doubted(link):
    assert doubts(link)


@pytest.mark.parametrize("link", READING.split())
def test_articles_lists_and_searches_are_not(link):
    assert doubts(link) == []
