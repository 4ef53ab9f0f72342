"""The Markdown files: their links resolve, and the commands and options that they show exist."""

import os
import re
import shlex
import subprocess
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import pytest
from markdown_it import MarkdownIt

from aes_sdk import Flag
from aes_sdk.cli import main

ROOT = Path(__file__).resolve().parents[1]
OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")


def tracked_pages():
    """In a copy without git's index, those outside hidden and installed folders."""
    if (ROOT / ".git").exists():
        listed = subprocess.check_output(["git", "ls-files", "-z", "*.md"], cwd=ROOT, text=True)
        return [ROOT / name for name in listed.split("\0") if name and (ROOT / name).exists()]
    folders = ("docs", "examples", "exported", "tests")
    return [*ROOT.glob("*.md"), *(page for name in folders for page in (ROOT / name).rglob("*.md"))]


PAGES = tracked_pages()
# The changelog names what is gone, and a fixture's card is what an earlier release wrote.
CURRENT = [page for page in PAGES if page.name != "CHANGELOG.md" and "fixtures" not in page.parts]
MANUAL = [page for page in PAGES if page.parent.name in ("teachers", "developers")]


@cache
def tokens_of(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens, anchors = tokens_of(page), []
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[index + 1].children)
            anchors.append(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"))
    return anchors


def broken_links(page):
    for token in tokens_of(page):
        link = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")
        if link.scheme or not (link.path or link.fragment):
            continue
        target = Path(os.path.normpath(page.parent / unquote(link.path))) if link.path else page
        has_headings = link.fragment and target.suffix == ".md"
        if not target.exists() or (has_headings and link.fragment not in anchors_of(target)):
            yield link.geturl()


def code_in(page):
    """Each code span, and each line of a code block with its continuation."""
    for token in tokens_of(page):
        if token.type in ("code_inline", "fence"):
            yield from token.content.replace("\\\n", " ").splitlines()


def options_of(command):
    names = (name for option in command.params for name in (*option.opts, *option.secondary_opts))
    return {"-h", "--help", *names}


def commands_under(command):
    yield command
    for child in getattr(command, "commands", {}).values():
        yield from commands_under(child)


def unknown_in_commands(page):
    for line in code_in(page):
        for arguments in re.findall(r"(?:^\s*|[|&;] |bin/)aes ([^|&;]+)", line):
            command, words = main, shlex.split(arguments, comments=True)
            while isinstance(command, click.Group) and words and re.match("[a-z]", words[0]):
                command = command.commands.get(words.pop(0))
            if command is None:
                yield f"aes {arguments}"
            elif not words or words[0] != "COMMAND":
                given = (found[0] for word in words if (found := OPTION.match(word.lstrip("["))))
                yield from (name for name in given if name not in options_of(command))


def faults(find, pages):
    return [f"{page.relative_to(ROOT)}: {fault}" for page in pages for fault in find(page)]


def test_every_relative_link_and_anchor_resolves():
    assert ROOT / "README.md" in PAGES
    assert faults(broken_links, PAGES) == []


def test_every_command_that_is_shown_exists_with_its_options():
    assert faults(unknown_in_commands, CURRENT) == []


def test_every_option_that_the_manual_names_belongs_to_a_command_or_a_benchmark():
    known = {name for command in commands_under(main) for name in options_of(command)}
    scripts = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("benchmarks/*.py"))
    known |= set(re.findall(r'"(--[a-z-]+)"', scripts))

    def unknown(page):
        spans = (line for line in code_in(page) if line.startswith("--"))
        return {name for span in spans for name in OPTION.findall(span)} - known

    assert MANUAL
    assert faults(unknown, MANUAL) == []


def test_every_flag_has_its_row():
    page = (ROOT / "docs" / "teachers" / "flags.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `(\w+)` \|", page, re.M)) == set(Flag)


@pytest.mark.parametrize(
    ("text", "find", "found"),
    [
        ("# A b\n[x](#a-b) [x](#c) [x](page.md#d) ![x](no.png)", broken_links, 3),
        ("`aes score x --feedback` `aes scor` `aes prompt sho`", unknown_in_commands, 2),
        ("```sh\ncat x | aes score - \\\n  --port 1 [-z] # --no\n```", unknown_in_commands, 2),
    ],
)
def test_the_checks_find_faults(tmp_path, text, find, found):
    (tmp_path / "page.md").write_text(text)
    assert len(list(find(tmp_path / "page.md"))) == found
