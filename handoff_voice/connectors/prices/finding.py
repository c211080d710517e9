"""The prices on a page, from the surest kind of evidence that it has."""

import json
import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from handoff_voice.connectors.excerpts import visible
from handoff_voice.connectors.prices import markup, structured
from handoff_voice.connectors.prices.clutter import Clutter, main_heading
from handoff_voice.connectors.prices.layout import lines_of
from handoff_voice.connectors.prices.money import CENTS, Price, tidy
from handoff_voice.connectors.prices.visible import in_lines

_MOST_TAGS = 60_000
_MOST_UNCLOSED = 10_000  # Building the tree takes time quadratic in its depth.
_LONGEST_LABEL = 120


class Findings(NamedTuple):
    prices: list[Price]
    text: str
    """What a reader sees, for a model to read if there are no prices."""


def find_prices(page: str) -> Findings:
    if page.lstrip().startswith(("{", "[")):
        try:
            data = json.loads(page, strict=False)
        except (ValueError, RecursionError):
            pass
        else:
            return Findings(_distinct(structured.in_reply(data), ""), page)
    if not re.search("<[A-Za-z]", page):
        page = page.replace("\n", "<br>")
    most = min(_MOST_TAGS, _MOST_UNCLOSED + 3 * page.count("</"))
    tree = LexborHTMLParser("<".join(page.split("<", most)[:most]))
    clutter, named = Clutter(tree), main_heading(tree) or tree.css_first("title")
    heading = tidy(named.text()) if named else ""
    lines = lines_of(tree.body, clutter) if tree.body else []
    language = (tree.root.attributes.get("lang") if tree.root else "") or ""
    seen = in_lines(lines, english=language.lower().startswith("en"))
    listed = markup.in_json_ld(tree, heading)
    stated = (
        _unless_placeholder(listed)
        or _unless_placeholder(markup.in_attributes(tree, heading, clutter))
        or markup.in_meta(tree)
    )
    prices = seen if not stated or _is_one_plan_of(stated, seen) else stated
    text = "\n".join(line.text for line in lines).replace(CENTS, ".")
    return Findings(_distinct(prices or [p._replace(guess=True) for p in listed], heading), text)


def _unless_placeholder(prices: list[Price]) -> list[Price]:
    """Shops state 0 for what is sold out or priced by script, and services for their free plan."""
    return prices if any(price.money.amount for price in prices) else []


def _is_one_plan_of(stated: list[Price], seen: list[Price]) -> bool:
    """A page of plans often states only its cheapest for search engines."""
    plans = {price.label.rpartition(" (")[0] for price in seen if price.label.endswith("ly)")}
    return len(stated) == 1 and len(plans) > 1


def _distinct(prices: list[Price], heading: str) -> list[Price]:
    distinct: dict[tuple[str, object], Price] = {}
    for price in prices:
        label = price.label if price.label[:2] not in ("", " (") else heading + price.label
        label = printable(label.replace(CENTS, ".")) or "Price"
        price = price._replace(label=label, sku=printable(price.sku))
        distinct.setdefault((label, price.money), price)
    return list(distinct.values())


def printable(words: str) -> str:
    return visible(words)[:_LONGEST_LABEL]
