"""VitePress and VuePress. They turn .md in a link into .html, without asking whether there is such a file."""

import posixpath
import re
import unicodedata
from dataclasses import replace
from urllib.parse import quote, unquote

from linkcheck.core.documents import slugs
from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.repository import js_config, matching, site_config
from linkcheck.repository.sites.node import NodeSite
from linkcheck.repository.targets import OnDisk, Reference, unknowable
from linkcheck.repository.tree import joined

_PLUGIN = re.compile(r"markdown-it-|mdit|plugin-")
_PARAMETER = re.compile(r"(/?):(\w+)(\(\.[*+]\)|[*+])?")
_STAYS_ENCODED = re.compile("%(?=2[346BCF]|3[ABDF]|40)", re.I)  # by JavaScript's decodeURI
_MOST_PARAMETERS = 4  # each makes a failing match slower


class _VueSite(NodeSite):
    def read_config(self) -> js_config.Script:
        names = (f"config{part}.{ending}" for part in ("", "/index") for ending in ("js", "ts", "mjs", "mts", "cjs"))
        script = js_config.Script(self.tree, self.top, *(joined(self.mark, name) for name in names))
        # A group of the sidebar has a base too.
        self.read_base(next((each["base"] for each in script.objects if "base" in each and "items" not in each), None))
        self.note_plugins(filter(_PLUGIN.search, script.packages))
        self._version = js_config.dependencies(self.tree, self.folder).get(self.generator.name.lower(), "")
        self.has_own_slugs = bool(script.all("slugify") or script.all("slugifyWithState"))
        return script

    def is_page(self, path: str) -> bool:
        return path.endswith(".md")

    def may_respell(self, page: str, name: str, anchors: AnchorSet) -> bool:
        """Early releases replaced letters from a table of their own: they kept й and ガ, and made n of л."""
        is_early = (self.generator.name, self._version) in (("VitePress", "0"), ("VuePress", "1"))
        letters = _composed(name)
        if is_early and not letters.isascii() and any(_is_alike(letters, each) for each in anchors.by(_composed)):
            return True
        return super().may_respell(page, name, anchors)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _is_alike(name: str, anchor: str) -> bool:
    """Whether the name has the anchor's letters, but for a few of another script that were replaced."""
    if len(name) != len(anchor):
        return False
    changed = [own for letter, own in zip(name, anchor, strict=True) if letter != own]
    return 3 * len(changed) <= len(name) and not any(map(str.isascii, changed))


class VitePress(_VueSite):
    def configure(self) -> None:
        script = self.read_config()
        root = joined(self.folder, site_config.text(script.get("srcDir")))
        self.content, self.static = {root: ""}, [joined(root, "public")]
        self.static += (joined(root, name) for name in site_config.texts(script.get("publicDir")))
        self.left_out += ("/" + each.removeprefix("./") for each in site_config.texts(script.get("srcExclude")))
        self.generated += [] if js_config.is_literal(script.get("publicDir")) else [r"\.(?!html$)\w+$"]
        expected = site_config.texts(script.get("ignoreDeadLinks"))  # such as another app on the same host
        self.generated += (f"^{re.escape(each.strip('/'))}/?$" for each in expected)
        self._has_clean_urls = script.get("cleanUrls") not in (None, False)
        rewrites = script.get("rewrites") or {}
        rules = {old: new for old, new in site_config.table(rewrites).items() if _is_plain_rule(old, new)}
        self._rewrites = [(_as_pattern(old), new) for old, new in rules.items()]
        if rules != rewrites or not js_config.is_literal(script.get("srcDir")):
            self.give_up_on_addresses()

    def addresses(self, page: str, name: str) -> list[str]:
        for pattern, new in self._rewrites:
            if match := pattern.match(name):
                return super().addresses(page, _filled(new, match.groupdict("")))
        return super().addresses(page, name)

    def included(self, source: str, name: str) -> list[str]:
        return [joined(self.root, name[1:])] if name.startswith("@") else super().included(source, name)

    def href(self, reference: Reference) -> str:
        if reference.is_markup or reference.element != "a":
            return super().href(reference)
        name = re.sub(r"(?i)(?<![^/])index\.md$", "./", reference.name)
        if name.endswith(".md") or not re.search(r"\.[^/]*$|/$", name):
            name = name.removesuffix(".md") + ("" if self._has_clean_urls else ".html")
        return self.with_base(name)

    def built_fragment(self, reference: Reference) -> str:
        if self._version != "2" or reference.is_markup:
            return reference.fragment
        name = unquote(_STAYS_ENCODED.sub("%25", reference.fragment.partition(":~:")[0]))
        return quote(slugs.slug(name, "vue"))

    def may_respell(self, page: str, name: str, anchors: AnchorSet) -> bool:
        may_be_slugged = self._version not in ("0", "1", "2") and slugs.slug(name, "vue") in anchors
        return may_be_slugged or super().may_respell(page, name, anchors)


def _is_plain_rule(old: str, new: object) -> bool:
    """Whether a rewrite consists of only text and named parameters."""
    names = [name for _, name, _ in _PARAMETER.findall(old)]
    is_simple = len(set(filter(str.isidentifier, names))) == len(names) <= _MOST_PARAMETERS
    return is_simple and isinstance(new, str) and not re.search(r"[(){}^?*]", _PARAMETER.sub("", f"{old} {new}"))


def _as_pattern(old: str) -> matching.Timed:
    parts = _PARAMETER.split(old)
    pattern = re.escape(parts[0])
    for slash, name, repeats, text in zip(*(parts[start::4] for start in range(1, 5)), strict=True):
        group = f"{slash}(?P<{name}>{'.*' if repeats else '[^/]+?'})"
        pattern += (f"(?:{group})?" if repeats == "*" else group) + re.escape(text)
    return matching.Timed(rf"^{pattern}\Z", old)


def _filled(new: str, values: dict[str, str]) -> str:
    return posixpath.normpath(_PARAMETER.sub(lambda each: each[1] + values.get(each[2], ""), new)).lstrip("/")


class VuePress(_VueSite):
    def configure(self) -> None:
        script = self.read_config()
        if self._version == "1":
            self.dialect = replace(self.dialect, slugs=("vuepress-1",))
        elif not self._version:
            self.rivals.append(replace(self.dialect, slugs=("vuepress-1",)))
        patterns = site_config.texts(script.get("pagePatterns") or script.get("patterns"))
        self.left_out += ("/" + each[1:] for each in patterns if each.startswith("!"))
        self.note_plugins(script.names("plugins"))
        # Themes and plugins for blogs add lists of posts, and give the posts other addresses.
        themes = [*script.packages, *site_config.texts(script.get("theme")), *script.names("plugins")]
        if script.all("permalinkPattern") or any(
            re.search("theme-(?!default)|blog|^(?:reco|vdoing)$", each) for each in themes
        ):
            self.give_up_on_addresses()

    def addresses(self, page: str, name: str) -> list[str]:
        """The router also knows a page by the address that its file's name suggests."""
        name = re.sub(r"(?i)(?<![^/])readme\.md$", "index.md", name)
        safe = "/".join(re.sub(r'["#$%&*+,:;<=>?^`{|}\[\]]', "_", part).lstrip("_") for part in name.split("/"))
        found = super().addresses(page, name if self._version == "1" else safe) + super().addresses(page, name)
        own = site_config.text(self.front_matter(page).get("permalink")).lstrip("/")
        return [own, own.rstrip("/") + "/", *found] if own else found

    def adds_anchor(self, page: str, name: str) -> bool:
        return name in self.matches_in(page, r"\{#([^{}]*)\}")  # many themes and plugins allow that

    def href(self, reference: Reference) -> str:
        name = reference.name
        if reference.is_markup or reference.element != "a":
            return super().href(reference)
        gets_base = name.endswith(".md") or (self._version == "1" and name.endswith(("/", ".html")))
        name = re.sub(r"\.md$", ".html", re.sub(r"(?i)(?<![^/])readme\.md$", "./", name))
        return self.with_base(name) if gets_base else name

    def built_fragment(self, reference: Reference) -> str:
        is_rewritten = (
            self._version == "2" and not reference.is_markup and reference.name.endswith(("/", ".md", ".html"))
        )
        return ("_" if is_rewritten and reference.fragment[:1].isdigit() else "") + reference.fragment

    def may_respell(self, page: str, name: str, anchors: AnchorSet) -> bool:
        return (not self._version and f"_{name}" in anchors) or super().may_respell(page, name, anchors)

    def at(self, source: str, address: str) -> OnDisk | None:
        found = super().at(source, address)
        if not found or not self.is_page(found.path) or _bare(address) == _bare(self.addresses_of(found.path)[0]):
            return found
        has_permalink = bool(self.front_matter(found.path).get("permalink"))
        if self._version == "2" and has_permalink and address.endswith(("/", ".html")):
            return found  # the build writes the permalink in its place
        return unknowable(found.path, "The page has another address, and only the site's script may lead there.")


def _bare(address: str) -> str:
    return re.sub(r"(?<![^/])index$", "", address.removesuffix(".html")).strip("/")
