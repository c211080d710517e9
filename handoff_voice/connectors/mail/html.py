"""The words that a reader would see in an HTML message."""

import re

MOST_TAGS = 10_000  # Building the tree takes time quadratic in its depth.
_UNSEEN = (
    'title, script, style, template, [hidden], [style*="display:none" i], '
    '[style*="display: none" i]'
)
_HISTORY = "blockquote[type=cite], blockquote.gmail_quote, .yahoo_quoted, .protonmail_quote"
_BLOCK = re.compile(r"<(?=/?(?:p|div|br|tr|li|d[td]|h[1-6r]|table|blockquote|pre|center)\b)", re.I)
_CELL = re.compile(r"<(?=t[dh]\b)", re.IGNORECASE)
# HTML counts a form feed as white space, so the parser leaves it in place, even in a table.
_BREAK = "\f"
_PADDING = re.compile("[\u034f\u00ad\u200b]|\u200c(?<!\\w.)")


def html_to_text(html: str, *, keep_history: bool = False) -> str:
    from selectolax.lexbor import LexborHTMLParser

    if html.count("<") > MOST_TAGS:
        html = "<".join(html.split("<")[:MOST_TAGS])
    tree = LexborHTMLParser(_CELL.sub(" <", _BLOCK.sub(f"{_BREAK}<", html)))
    if (body := tree.body) is None:
        return ""
    for node in body.css(_UNSEEN if keep_history else f"{_UNSEEN}, {_HISTORY}"):
        if node.tag != "body":
            node.decompose(recursive=False)
    for node in body.css("pre:not(pre pre)"):
        node.replace_with(node.text().replace("\n", _BREAK))
    lines = (" ".join(line.split()) for line in _PADDING.sub("", body.text()).split(_BREAK))
    return "\n".join(filter(None, lines))
