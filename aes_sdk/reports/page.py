"""The frame of every HTML report: self-contained, and forbidden to run or fetch anything."""

from collections.abc import Iterable
from pathlib import Path

from aes_sdk.io.entries import GENERATOR


def html_page(title: str, sections: Iterable[str]) -> str:
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8">{GENERATOR}'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
        "style-src 'unsafe-inline'\">"
        f"<title>{title}</title><style>{style}</style></head><body><main>\n"
        + "\n".join(sections)
        + "\n</main></body></html>\n"
    )
