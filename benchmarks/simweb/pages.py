"""HTML for simulated hosts: about 20 KB a page, with the message well past the first 5 KB."""

from __future__ import annotations

import random
import zlib

_WORDS = [
    "garden",
    "river",
    "market",
    "window",
    "engine",
    "harbour",
    "lesson",
    "winter",
    "paper",
    "signal",
    "bridge",
    "recipe",
    "camera",
    "journey",
    "letter",
    "museum",
    "pattern",
    "station",
    "theory",
    "valley",
    "weather",
    "account",
    "balance",
    "chapter",
    "design",
    "builds",
    "carries",
    "explains",
    "follows",
    "measures",
    "opens",
    "repairs",
    "shows",
    "travels",
    "welcomes",
    "the",
    "a",
    "of",
    "with",
    "for",
    "and",
    "under",
    "between",
    "quiet",
    "early",
    "modern",
    "simple",
    "careful",
    "bright",
    "local",
    "narrow",
    "useful",
    "steady",
]
_rng = random.Random(0)
_PARAGRAPHS = [f"<p>{' '.join(_rng.choices(_WORDS, k=130)).capitalize()}.</p>" for _ in range(400)]
_STYLE = "".join(f".c{i}{{margin:{i % 9}px;color:#{i * 7919 % 0xFFFFFF:06x}}}" for i in range(260))

GONE = [
    ("en", "Page not found", "We looked everywhere, but this page is not here."),
    ("en", "Oops!", "Sorry, this article has moved or is no longer available."),
    ("en", "", "The page you are looking for doesn&rsquo;t exist."),
    ("de", "Seite nicht gefunden", "Die angeforderte Seite existiert leider nicht."),
    ("fr", "Page introuvable", "La page demandée n’existe pas ou a été déplacée."),
    ("es", "Página no encontrada", "La página que buscas no existe."),
    ("pt", "Página não encontrada", "O conteúdo que procura já não existe."),
    ("it", "Pagina non trovata", "La pagina richiesta non è disponibile."),
    ("nl", "Pagina niet gevonden", "Deze pagina bestaat niet meer."),
    ("pl", "Nie znaleziono strony", "Strona, której szukasz, nie istnieje."),
    ("ru", "Страница не найдена", "Такой страницы не существует."),
    ("tr", "Sayfa bulunamadı", "Aradığınız sayfa mevcut değil."),
    ("ja", "ページが見つかりません", "お探しのページは削除された可能性があります。"),
    ("zh", "页面不存在", "您访问的页面已被删除。"),
    ("ko", "페이지를 찾을 수 없습니다", "요청하신 페이지가 존재하지 않습니다."),
    ("ar", "الصفحة غير موجودة", "تعذر العثور على الصفحة المطلوبة."),
    ("en", "Well, this is awkward", "Our dog seems to have buried that one. Try the menu."),
]
ABOUT_ERRORS = [
    "How to fix a 404 error on your shop",
    "Designing a helpful Page Not Found screen",
    "bash: command not found, and what to do about it",
    "Peugeot 404 saloon, 1966, restored",
    "Missing hiker not found after third day of search",
]


def frame(host: str, title: str, main: str, lang: str = "en") -> bytes:
    brand = host.split(".")[0].capitalize()
    menu = "".join(f'<li><a href="/">{word.capitalize()}</a></li>' for word in _WORDS[:24])
    return (
        f'<!doctype html><html lang="{lang}"><head><meta charset="utf-8">'
        f"<title>{title + ' | ' if title else ''}{brand}</title><style>{_STYLE}</style>"
        '<script>var t={empty:"No results",missing:"Page not found"}</script></head><body>'
        f"<header>{brand}<nav><ul>{menu}</ul></nav></header><main>{main}</main>"
        f"<footer>{_PARAGRAPHS[zlib.crc32(host.encode()) % 400]}</footer></body></html>"
    ).encode()


def article(host: str, target: str, title: str = "", extra: str = "") -> bytes:
    rng = random.Random(zlib.crc32((host + target).encode()))
    title = title or " ".join(rng.choices(_WORDS[:25], k=4)).capitalize()
    return frame(host, title, f"<h1>{title}</h1>{extra}{''.join(rng.choices(_PARAGRAPHS, k=12))}")


def gone(host: str, wording: int = 0) -> bytes:
    lang, title, text = GONE[wording]
    return frame(host, title, f"<h1>{title}</h1><p>{text}</p>", lang)


def app_shell(host: str) -> bytes:
    return f'<!doctype html><title>{host}</title><div id="root"></div><script src="/app.js"></script>'.encode()


def parked(host: str) -> bytes:
    return (
        f"<!doctype html><title>{host}</title><h1>{host}</h1><p>This domain is for sale. "
        "Buy this domain today.</p><ul><li>Related searches</li><li>Cheap flights</li></ul>"
    ).encode()
