"""Serves pages and their files, under a policy that lets only a registered platform frame them."""

from pathlib import Path

from fastapi import APIRouter, Response
from jinja2 import Template

from aes_sdk.formats.pages import render
from aes_sdk.serve.errors import Refused
from aes_sdk.sql.platforms import Platform

router = APIRouter()

MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors {}; require-trusted-types-for 'script'"
)
_FILES = {path.name: path.read_bytes() for path in Path(__file__).with_name("files").iterdir()}
_FILES["printed.css"] = PRINTED = (render("page.css") + render("student_pages.css")).encode()
_LAUNCH = Template(_FILES.pop("launch.html").decode(), autoescape=True)


def respond(name: str, content: bytes, platform: Platform | None = None) -> Response:
    """A file or a page. Without a platform, nobody may frame it."""
    policy = _POLICY.format(" ".join(platform.origins) if platform else "'none'")
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"}
    return Response(content, headers=headers, media_type=MEDIA_TYPES[Path(name).suffix])


def launch_page(platform: Platform | None, problem: str = "", **values: str) -> Response:
    """The page on which launch.js takes a launch's next step with `values`, or a refusal."""
    page = _LAUNCH.render(problem=problem, values=values).encode(errors="replace")
    response = respond("launch.html", page, platform)
    response.status_code = 401 if problem else 200
    return response


def student_page(platform: Platform | None) -> Response:
    """The page on which a student hands in. It holds nothing until its script asks."""
    return respond("student.html", _FILES["student.html"], platform)


@router.get("/lti/files/{name}")
async def lti_file(name: str) -> Response:
    """Give a script or a style sheet."""
    if name not in _FILES:
        raise Refused("not_found", "There is no such file.")
    return respond(name, _FILES[name])
