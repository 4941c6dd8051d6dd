"""Clean text, and the rule by which two texts are the same key, in a model and in a table alike."""

_INVISIBLE = dict.fromkeys((0x200B, 0xFEFF))
NARROW_FORMS = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


def clean_text(text: str) -> str:
    """Without invisible characters or surrounding white space, and with inner runs as one space."""
    return " ".join(text.translate(_INVISIBLE).split())


def key_text(text: str) -> str:
    """Clean, with full-width characters as their ASCII forms. Case and leading zeros stay."""
    return clean_text(text).translate(NARROW_FORMS)
