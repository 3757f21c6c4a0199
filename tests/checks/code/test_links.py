"""Relative links, anchors and paths."""

from tests.checks.code.conftest import block

SETUP = "# Set-up\n\n## Keys & `tokens`\n\n## Café {#coffee}\n\nTwice\n-----\n\n```sh\n# A comment\n```\n"


def test_a_link_to_a_missing_file_or_heading_is_found(wrong):
    page = "[a](setpu.md) [b](setup.md#keys-and-tokens) ![c](logo.png)"
    page += " [d](setup.md#a-comment) [e](../faq.md)\n\n[f]: Setup.md\n"
    assert wrong(page, {"docs/setup.md": SETUP, "docs/help/faq.md": ""}) == {
        "setpu.md": "setup.md",
        "setup.md#keys-and-tokens": "setup.md#keys--tokens",
        "logo.png": "",
        "setup.md#a-comment": "",
        "../faq.md": "help/faq.md",
        "Setup.md": "setup.md",
    }


def test_links_that_a_host_or_a_site_builder_resolves_are_sound(wrong):
    sound = ["setup.md#keys--tokens", "setup.md#keys-tokens", "setup.md#coffee", "setup.md#twice-1", "setup.html"]
    sound += ["../setup/#cafe", "api.md#anything", "../../issues", "/about", "https://a.example/b.md", "../site/a.html"]
    page = " ".join(f"[a]({link})" for link in sound) + " `[a](code.md)` <!-- [a](old.md) --> [a](gone.md)"
    files = {"docs/setup.md": SETUP, "docs/api.md": "::: tern\n", ".gitignore": "site/\n"}
    assert list(wrong(page, files)) == ["gone.md"]


def test_in_sphinx_a_link_may_name_a_label(wrong):
    assert list(wrong("[a](tern.Client) [b](#label) [c](gone.md)", {"docs/conf.py": ""})) == ["gone.md"]


def test_restructured_texts_references_are_checked(wrong):
    page = (
        "First steps\n===========\n\n:doc:`setup`, :doc:`it <gone>`, :ref:`keys`, :ref:`it <locks>`, `First steps`_,\n"
        "`Last steps`_ and `the code <../tern/old.py>`_.\n\n.. literalinclude:: example.py\n\n"
        "For instance::\n\n    .. image:: mine.png\n"
    )
    found = wrong(page, {"docs/setup.rst": ".. _keys:\n"}, page="docs/page.rst")
    assert list(found) == ["gone", "locks", "Last steps", "../tern/old.py", "example.py"]


def test_a_path_is_checked_if_it_must_be_the_repositorys(wrong):
    page = "See `tern/cli.py`, `tern/clj.py`, `docs/setpu.md`, your `docs/conf.py` and `text/html`."
    page += block("./scripts/release --all", "sh")
    found = wrong(page, {"scripts/test": "", "docs/setup.md": ""})
    assert found == {"tern/clj.py": "tern/cli.py", "docs/setpu.md": "docs/setup.md", "scripts/release": ""}


def test_a_source_distribution_may_lack_whole_folders(wrong):
    assert list(wrong("[a](../examples/a.py) [b](gone.md)", {"PKG-INFO": ""})) == ["gone.md"]
