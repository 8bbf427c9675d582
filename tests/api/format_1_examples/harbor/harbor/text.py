"""Players' text, made fit to send and to draw."""


def tidy(text: str, max_bytes: int) -> str:
    """Drop what can't be printed, and cut between characters."""
    printable = "".join(filter(str.isprintable, text)).strip()
    return printable.encode()[:max_bytes].decode(errors="ignore")
