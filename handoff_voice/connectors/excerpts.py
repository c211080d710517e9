"""A stranger's words as one printable line."""


def visible(text: str) -> str:
    return " ".join("".join(filter(str.isprintable, " ".join(text.split()))).split())


def shortened(text: str, longest: int) -> str:
    line = visible(text)
    if len(line) <= longest:
        return line
    kept = line[: longest - 1]
    whole_words = kept.rpartition(" ")[0]
    return f"{whole_words if len(whole_words) > longest // 2 else kept}…"
