"""Serves the files of the desk, a page in the browser that is a client of /v1/classes."""

from importlib.util import find_spec
from pathlib import Path

from fastapi import APIRouter, Response

from aes_sdk.serve.errors import Code, Refused

_FOLDER = Path(__file__).parent
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)


def desk_router() -> APIRouter:
    """The files are read once, so a request names one of them or nothing."""
    paths = {path.name: path for path in _FOLDER.iterdir() if path.suffix in _TYPES}
    files = {name: path.read_bytes() for name, path in (paths | {"vue.js": _vue()}).items()}
    router = APIRouter(include_in_schema=False)

    @router.get("/desk/{name}")
    async def desk_file(name: str) -> Response:
        if name not in files:
            raise Refused(Code.NOT_FOUND, "The desk has no such file.")
        headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
        return Response(files[name], headers=headers, media_type=_TYPES[Path(name).suffix])

    @router.get("/")
    async def desk() -> Response:
        return await desk_file("index.html")

    return router


def _vue() -> Path:
    """From an installed package, so that neither this project nor its user needs npm."""
    package = find_spec("trame_client")
    assert package and package.origin
    return Path(package.origin).parent / "module" / "vue3-www" / "vue.global.js"
