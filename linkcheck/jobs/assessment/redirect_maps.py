"""Judging a result against its `Plan`: the final URL and the status that a row of a redirect map expects."""

from dataclasses import replace
from urllib.parse import unquote

from linkcheck.core import urls
from linkcheck.core.model.findings import MOVES, REASONS, Notice, Verdict
from linkcheck.core.model.results import Result
from linkcheck.core.model.seeds import Plan

_PERMANENT = (301, 308)
_META_REFRESH = 200
_DEFINITE_FAILURES = ("not_found", "gone", "client_error", "soft_404")  # broken by the server's own answer
_EXPECTED_IN_A_MAP = ("permanent_redirect", "redirected_to_home", "redirect_chain", *MOVES)


def judged(result: Result, plan: Plan | None) -> Result:
    if plan is None or result.status_code is None or result.verdict in (Verdict.UNKNOWN, Verdict.SKIPPED):
        return result
    if plan.status and plan.status >= 400 and result.status_code == plan.status:
        return _rejudged(result, plan, "ok", f"Status {plan.status}, as planned.")
    if plan.may_lead_on and plan.target and any(_is_same(hop.url, plan.target) for hop in result.redirects[1:2]):
        plan = Plan(result.final_url, plan.status)
    # The plan is about the redirect. If it leads where it should, it does not matter what that page looks like.
    is_on_target = plan.target is not None and _is_same(result.final_url or result.url, plan.target)
    has_arrived = (
        is_on_target and bool(result.redirects) and result.status_code < 300 and result.reason != "missing_fragment"
    )
    # The request was blocked or got no proper answer, so there is nothing to compare with the plan.
    if result.verdict is not Verdict.OK and result.reason not in _DEFINITE_FAILURES and not has_arrived:
        return replace(result, detail=f"{result.detail} Expected {_expected(plan)}.")
    difference = f"Expected {_expected(plan)}, but {_actual(result)}."
    if plan.target and not is_on_target and not _plans_an_error(plan):
        is_simply_dead = result.is_broken and not result.redirects
        return _rejudged(result, plan, result.reason if is_simply_dead else "wrong_target", difference)
    if result.is_broken and not has_arrived and not _plans_an_error(plan):
        return _rejudged(result, plan, result.reason, f"{result.detail} {difference}")
    if plan.status and plan.status != _status_that_counts(result, plan):
        return _rejudged(result, plan, "wrong_status", difference)
    remark = f" {result.detail}" if has_arrived and result.verdict is not Verdict.OK else ""
    return _rejudged(
        result, plan, "redirected" if result.redirects else "ok", f"As planned, {_actual(result)}.{remark}"
    )


def _plans_an_error(plan: Plan) -> bool:
    return plan.status is not None and plan.status >= 400


def _status_that_counts(result: Result, plan: Plan) -> int | None:
    """Returns the first response's status. If the plan is 200 at another URL, it means the last response's."""
    is_for_final_url = plan.status == 200 and plan.target and not _is_same(_requested_url(result), plan.target)
    if not result.redirects or is_for_final_url:
        return result.status_code
    first = result.redirects[0].status_code
    return None if first == _META_REFRESH else first


def _requested_url(result: Result) -> str:
    return result.redirects[0].url if result.redirects else result.final_url or result.url


def _is_same(one: str, other: str) -> bool:
    """Compares two URLs, ignoring fragments (which never reach the server), logins and percent-encoding."""
    first, second = (unquote(urls.without_userinfo(urls.split_fragment(url)[0])) for url in (one, other))
    return first == second


def _expected(plan: Plan) -> str:
    if plan.target is None or _plans_an_error(plan):
        return f"status {plan.status}"
    target = urls.without_password(plan.target) if urls.is_web(plan.target) else f"“{plan.target}”, which is no URL"
    return f"status {plan.status} and {target}" if plan.status else target


def _actual(result: Result) -> str:
    if not result.redirects:
        return f"it answers {result.status_code} with no redirect"
    hops = ("refresh" if hop.status_code == _META_REFRESH else str(hop.status_code) for hop in result.redirects)
    return f"it redirects ({', '.join(hops)}) to {result.final_url}, which answers {result.status_code}"


def _rejudged(result: Result, plan: Plan, reason: str, detail: str) -> Result:
    warnings = [notice for notice in result.warnings if notice.code not in _EXPECTED_IN_A_MAP]
    is_chain = len(result.redirects) > 1
    if is_chain:
        warnings.append(Notice("redirect_chain", f"It takes {len(result.redirects)} redirects, where one would do."))
    unplanned = [hop for hop in result.redirects if hop.status_code not in (*_PERMANENT, plan.status)]
    if unplanned and reason != "wrong_status":
        kind = "a meta refresh" if unplanned[0].status_code == _META_REFRESH else f"status {unplanned[0].status_code}"
        warnings.append(Notice("temporary_redirect", f"{unplanned[0].url} redirects by {kind}, and not for good."))
    verdict = REASONS[reason][0]
    if verdict is Verdict.OK:
        suggestion = result.final_url if is_chain else None
    else:
        misses_target = plan.target and urls.is_web(plan.target) and not _is_same(result.final_url or "", plan.target)
        suggestion = urls.without_userinfo(plan.target or "") if misses_target else None
    return replace(result, verdict=verdict, reason=reason, detail=detail, warnings=warnings, suggestion=suggestion)
