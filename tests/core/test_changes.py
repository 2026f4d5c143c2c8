"""Links that still answer, but with spam or with another page than they had. All pages here are made up."""

import pytest

from linkcheck.core.model.history import DAY, Memory, StoredSpell
from linkcheck.core.options.declarations import Options
from linkcheck.core.verdicts.examination import Question, examine
from linkcheck.core.verdicts.recognition import Recognition, recognise
from tests.support.examining import page

LINK, HOME, ELSEWHERE = "https://potters.test/notes/17", "https://potters.test/", "https://other.test/"
THEN = 1_700_000_000
LATER = THEN + 7 * DAY
KILN_TEXT = (
    "Stack the shelves loosely, light the burners before dawn, and watch the cones through the spyhole. Glazes melt "
    "slowly towards evening, when the damper closes halfway. Nobody opens the door until everything inside feels cool. "
)
BEES_TEXT = (
    "A swarm settles on some branch while scouts look around for hollow trees. Hold a basket underneath, shake firmly, "
    "and carry them home at dusk. Fresh comb and thin syrup persuade most colonies to stay in their wooden hive. "
)


def written(title, text, head="", language="en", times=2):
    return f"<html lang={language}><title>{title}</title>{head}<main><h1>{title}</h1>{f'<p>{text}</p>' * times}</main>"


KILN, BEES = written("Firing a kiln | Potters", KILN_TEXT), written("Catching swarms | Potters", BEES_TEXT)
CASINO = written("Lunaro: the best online casino", "Take your welcome bonus and 50 free spins. Fast payouts on slots.")


def met(markup, memory=None, link=LINK, url=None, now=LATER, **wishes):
    question, reply = Question(link, url or link, Options(), **wishes), page(markup)
    return recognise(question, reply, examine(question, reply), memory or Memory(), now)


def after(markup=None, *reasons, **question):
    spells = [StoredSpell(reason, THEN, THEN) for reason in reasons]
    return Memory(spells, met(markup, now=THEN, **question).fingerprint if markup else None)


def is_quiet(known):
    return not (known.taken_over or known.changed)


@pytest.mark.parametrize(
    ("kind", "title", "text"),
    [
        ("gambling", "MERAK77 | Situs Slot Gacor Hari Ini", "Login Daftar"),
        ("gambling", "KENARITOTO: Bandar Resmi", "Pasaran togel terlengkap, deposit cepat, pasti menang."),
        ("gambling", "Yıldızbet Güncel Giriş", "Canlı bahis ve deneme bonusu için hemen üye ol."),
        ("gambling", "สล็อตเว็บตรง อันดับหนึ่ง", "สมัครวันนี้รับเครดิตฟรี ฝากถอนไม่มีขั้นต่ำ"),
        ("gambling", "Nhà cái uy tín số một", "Đăng ký chơi tài xỉu, nổ hũ và nhận khuyến mãi."),
        ("gambling", "星海体育官方网站", "提供真人娱乐、体育投注和棋牌，注册即送彩金。"),
        ("gambling", "안전한 토토사이트 추천", "먹튀 걱정 없는 카지노, 가입 보너스 지급"),
        ("gambling", "オンラインカジノおすすめ比較", "入金不要ボーナスで今すぐ遊べます。"),
        ("gambling", "Казино Комета: официальный сайт", "Игровые автоматы, фриспины и бонус за депозит."),
        ("gambling", "सर्वश्रेष्ठ ऑनलाइन कैसीनो", "आज ही स्वागत बोनस पाएं और स्लॉट खेलें।"),
        ("gambling", "بهترین سایت شرط بندی", "بازی انفجار با بونوس و واریز آسان"),
        ("gambling", "Najlepsze kasyno online", "Odbierz darmowe spiny bez depozytu."),
        ("gambling", "Game bài đổi thưởng", "Đổi thẻ trong một phút."),  # without accents, "đổi" looks like a DOI
        ("pills", "Viagra sans ordonnance", "Le générique en pilules, livraison discrète."),
        ("piracy", "Premium IPTV", "Over 9,000 live channels in 4K, without freezing."),
        ("piracy", "Canlı maç izleyin", "Bütün ligler HD kalitede, donmadan."),
        ("loans", "Vay trực tuyến", "Chỉ cần CMND, giải ngân khoản vay trong ngày."),
        ("essay", "Jasa joki skripsi", "Makalah dan tugas kuliah selesai semalam."),
        ("counterfeit", "Luxury replicas", "Replica watches as good as a Rolex, a buyer said."),
        ("get-rich", "Automated crypto trading", "Earn a profit on bitcoin with no trading experience."),
        ("pills", "Potenzmittel rezeptfrei kaufen", "Viagra und Cialis ohne Rezept, Tabletten mit 100 mg."),
        ("piracy", "Assistir filmes online grátis", "Lançamentos em HD, dublado e legendado."),
        ("escort", "Escort service in town", "Independent escorts and call girls, incall or outcall."),
        ("loans", "Займы онлайн без отказа", "Займ на карту за пять минут, одобрение всем."),
        ("essay", "Write my essay, cheap", "An essay writing service with 300 writers. Plagiarism free."),
        ("counterfeit", "Best replica watches", "Super clone Rolex and Omega in AAA quality."),
        ("get-rich", "Bitcoin trading robot, official", "Guaranteed profits and daily returns. Invest today."),
    ],
)
def test_spam_takes_over_a_remembered_page_or_a_deep_link(kind, title, text):
    spam = written(title, text, times=1)
    for known in (met(spam, after(KILN)), met(spam, url=ELSEWHERE)):
        assert kind in known.taken_over and known.fingerprint is None
    assert is_quiet(met(spam)) and is_quiet(met(spam, link=HOME, url=ELSEWHERE))


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Online casino fined over free spins", "The regulators said that the betting site had misled its victims."),
        ("Polisi bongkar situs judi online", "Tiga tersangka ditangkap karena mengelola slot gacor, ujar polisi."),
        ("警方捣毁网络赌博平台", "记者获悉，犯罪嫌疑人利用百家乐和六合彩牟利，法院已受理。"),
        ("Bahaya judi online", "Situs judi membuat kecanduan. Dampak psikologis bagi korban perlu rehabilitasi."),
        ("Best help for gambling addiction", "Poker, betting or the casino: our rehab prevents a relapse."),
        (
            "Ludopatía y apuestas",
            "El casino online y su bono de bienvenida llevan a la adicción y al juego patológico.",
        ),
        ("Hillside Pharmacy: order online", "We deliver prescriptions, generic medications and tablets to your door."),
        ("Sildenafil", "Sold as Viagra, it treats erectile dysfunction. The usual dosage is 50 mg, in tablets."),
        ("The best crypto wallet", "Keep bitcoin and any other cryptocurrency safe while you invest and earn."),
        ("Ford Escort: best parts online", "Every Escort panel, for the amateur and the mature collector."),
        ("Studio88 | Book a slot", "A deposit secures your rehearsal room."),
        ("Alphabet soup", "A bonus recipe: bet your children that they can't spell with it."),
    ],
)
def test_reports_and_honest_businesses_are_not_spam(title, text):
    assert not met(written(title, text), after(KILN)).taken_over
    assert not met(written(title, text), url=ELSEWHERE).taken_over


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Ihre Apotheke: rezeptfrei online bestellen", "Tabletten und Salben ohne Rezept, morgen bei Ihnen."),
        ("Аптека: лекарства без рецепта онлайн", "Таблетки и недорогие дженерики с доставкой."),
    ],
)
def test_a_pharmacy_with_remedies_that_need_no_prescription_may_move(title, text):
    assert is_quiet(met(written(title, text), url=ELSEWHERE))


def test_a_heading_may_show_that_a_page_is_a_report():
    page = "<title>Potters</title><h1>Police close an online casino</h1><p>It had tables for poker and roulette.</p>"
    assert not met(page, after(KILN)).taken_over


def test_the_evidence_says_what_it_was_and_what_it_is():
    assert met(CASINO, after(KILN), url=ELSEWHERE).taken_over == (
        "On 2023-11-14 it was “Firing a kiln | Potters”. "
        "Now it leads to a gambling site on other.test, “Lunaro: the best online casino”"
    )
    assert met(BEES, after(KILN)).changed == (
        "On 2023-11-14 it was “Firing a kiln | Potters”. Since 2023-11-21 it is “Catching swarms | Potters”"
    )


def test_a_casino_that_always_was_one():
    old = written("Roulette and poker at the Pier", "Our casino opens at noon. " + KILN_TEXT)
    assert is_quiet(met(CASINO, after(old, link=HOME), link=HOME, url=ELSEWHERE))


@pytest.mark.parametrize(
    "link",
    [
        "https://piercasino.test/rooms/17",
        "https://blog.test/betting/17",
        "https://blog.test/go/17",
        "https://blog.test/partners/lunaro",
        "https://lunaro.test/rooms/17",
        "https://blog.test/away?to=other.test",
    ],
)
def test_a_link_that_was_meant_to_lead_there(link):
    assert is_quiet(met(CASINO, link=link, url=ELSEWHERE))


def test_other_grounds_than_a_remembered_page():
    assert "was parked" in met(CASINO, after(None, "parked"), link=HOME).taken_over
    assert "had lapsed" in met(CASINO, after(None, "no_such_domain"), link=HOME).taken_over
    assert "a file" in met(CASINO, link=HOME + "glazes.pdf").taken_over
    assert is_quiet(met(CASINO, after(None, "not_found"), link=HOME))


def test_a_shell_is_judged_by_its_title_and_description():
    shell = "<title>{}</title><meta name=description content='{}'><div id=root></div><script src=a.js></script>"
    assert met(shell.format("Lunaro", "Online casino with free spins"), after(KILN)).taken_over
    assert met(shell.format("Loading", "Our app"), after(KILN)) == Recognition()


@pytest.mark.parametrize("old", [KILN, None])
def test_it_stays_taken_over_while_there_is_a_sign_of_spam(old):
    memory, faint = after(old, "taken_over", "server_error"), written("Poker night", "Jackpot at ten.", times=1)
    assert met(faint, memory).taken_over and not met(faint, after(old, "taken_over", "ok")).taken_over
    assert is_quiet(met(KILN, memory)) and not met(BEES, memory).taken_over


def test_without_soft_404s_spam_is_neither_reported_nor_remembered():
    for memory in (after(KILN), after(None, "taken_over")):
        assert met(CASINO, memory, finds_soft_404s=False) == Recognition()


def test_a_change_is_shown_for_thirty_days_unless_the_page_returns():
    changed = Memory(page=met(BEES, after(KILN)).fingerprint)
    assert "Since 2023-11-21" in met(BEES, changed, now=LATER + 29 * DAY).changed
    for markup, days in ((BEES, 30), (KILN, 1)):
        known = met(markup, changed, now=LATER + days * DAY)
        assert is_quiet(known) and known.fingerprint.title in markup and not known.fingerprint.changed_at


@pytest.mark.parametrize(
    "markup",
    [
        written("Firing a kiln, step by step - The Potters' Guild", BEES_TEXT),
        written("What happens at dawn | Potters", KILN_TEXT),
        written("Something different | Potters", BEES_TEXT * 6 + KILN_TEXT),
        written("Potters", BEES_TEXT),
        written("Den Ofen brennen | Potters", "Vor Tagesanbruch werden die Brenner gezündet. " * 5, language="de"),
        written("Обжиг в печи", "Горелки зажигают до рассвета, а дверцу открывают через два дня. " * 4),
        written("This week | Potters", BEES_TEXT + "<a href=/a>A headline that leads to an article</a>" * 8),
    ],
    ids=["redesigned", "retitled", "a new opening", "the site's title", "translated", "undeclared", "a listing"],
)
def test_the_same_page_in_another_form_is_remembered_anew(markup):
    known = met(markup, after(KILN))
    assert is_quiet(known) and known.fingerprint.seen_at == LATER


@pytest.mark.parametrize("path", ["", "de/", "releases/latest", "find?q=clay", "blog/page/2", "blog?page=2", "tag/x"])
def test_an_address_whose_page_is_meant_to_change(path):
    assert is_quiet(met(BEES, after(KILN), link=HOME + path))


@pytest.mark.parametrize("path", ["?p=12", "latest/guide/17", "category/tea/17"])
def test_an_address_that_only_looks_like_one(path):
    assert met(BEES, after(KILN), link=HOME + path).changed


def test_titles_of_short_words_tell_pages_apart():
    old = after(written("Net | Manual", KILN_TEXT))
    assert met(written("OS | Manual", BEES_TEXT), old).changed
    assert is_quiet(met(written("The net API | Manual", BEES_TEXT), old))
    assert is_quiet(met(written("Networking | Manual", KILN_TEXT), old))


def test_an_alias_may_lead_to_another_page_each_time():
    assert is_quiet(met(BEES, after(KILN, url=HOME + "issues/spring"), url=HOME + "issues/summer"))


@pytest.mark.parametrize(
    "markup",
    [
        written("Down for maintenance", BEES_TEXT),
        written("One moment", "We are moving the shelves."),
        written("Welcome, stranger", BEES_TEXT + "<input type=password>"),
        written("Page not found", "Try the search."),
    ],
)
def test_a_stand_in_is_no_change_and_is_not_remembered(markup):
    assert met(markup, after(KILN)) == Recognition()


def test_a_passing_mention_of_the_topic_does_not_hide_a_takeover():
    mentions = written("Firing a kiln | Potters", f"Every firing is a casino. {KILN_TEXT}")
    assert met(CASINO, after(mentions)).taken_over


def test_a_site_that_keeps_its_name_may_write_in_the_words_of_spam():
    text = (
        "Payday loans promise fast cash with no credit check and instant approval. Our advisers can help you instead. "
    )
    assert met(written("Payday loans | Lunaro", text, times=4), after(KILN)).taken_over
    assert met(written("Payday loans | Potters", text, times=4), after(KILN)).changed
