import importlib.util
from pathlib import Path

spec = importlib.util.spec_from_file_location("messages", Path(__file__).parents[1] / ".ci" / "messages.py")
messages = importlib.util.module_from_spec(spec)
spec.loader.exec_module(messages)


def test_every_message_is_translated_with_the_same_placeholders():
    known, used = messages.all_translations(), messages.used_messages()

    assert [key for key in used if key not in known] == []
    assert [key for key in used if messages.placeholders(key[1]) != messages.placeholders(known[key])] == []


def test_no_translation_is_unused():
    assert set(messages.all_translations()) - set(messages.used_messages()) == set()


def test_a_message_reads_the_same_in_every_area():
    known = messages.all_translations()
    catalogs = {path.name: messages.read_catalog(path) for path in messages.FOLDER.glob("*.po")}

    assert [(name, key) for name, catalog in catalogs.items() for key in catalog if catalog[key] != known[key]] == []
