"""The part of CSS that decides whether text is seen: its colours, size and place."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.color4 import parse_color

from aes_sdk.core.text.visibility import BLACK, Colour, Look, mixed

Declarations = dict[str, str]  # By property. An important one's name ends in "!".

_PROPERTIES = re.compile(
    r"--.+|(?:-webkit-text-fill-)?color|background(?:-color|-image)?|(?:-webkit-)?background-clip"
    r"|font(?:-size)?|opacity|filter|display|(?:content-)?visibility|white-space|float|position"
    r"|text-(?:decoration(?:-line)?|indent|shadow)|(?:margin-)?(?:left|right|top)|overflow(?:-[xy])?"
    r"|(?:max-)?(?:width|height)|clip(?:-path)?|transform|scale|zoom|mso-list"
)
_SAME_AS = {"font": "font-size", "background-color": "background", "overflow-y": "overflow"}
_INHERITING = ("inherit", "unset", "revert", "currentcolor")
_LONGEST_VALUE = 300
_LENGTH = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e-?\d{1,2})?)([a-z%]*)")
_POINTS = {"pt": 1, "px": 0.75, "": 0.75, "pc": 12, "in": 72, "cm": 28.35, "mm": 2.835, "rem": 12}
_POINTS |= {"vw": 10, "vh": 6}  # On a laptop's screen.
_SHARES = {"em": 1, "%": 0.01, "ex": 0.5, "ch": 0.5}
_NAMED_SIZE = re.compile(r"(?:x+-)?(?:small|large)|medium|initial")
_FAR_POINTS, _WIDER_THAN_A_SCREEN = 600, 2200
_CLIPPED = re.compile(
    r"rect\((?:\s*[01](?:px)?\s*,?){4}\)|inset\((?:[5-9]\d|100)%\)|circle\(0\w*\)"
)
_SCALED = re.compile(r"scale[xy]?\(([^,)]*)")
_MOVED = re.compile(r"translate[xy]?\(([^,)]*)")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,([^()]*))?\)")


class Style(NamedTuple):
    """What an element passes on to its content."""

    look: Look = Look(ink=BLACK)
    ink_opacity: float = 1.0  # Unlike the look's, a child can set it back.
    invisible: bool = False  # A child can set this back too.
    keeps_lines: bool = False

    @property
    def of_text(self) -> Look:
        """The look of the text that stands directly in the element."""
        if self.ink_opacity == 1 and not self.invisible:
            return self.look
        return self.look._replace(
            opacity=self.look.opacity * self.ink_opacity,
            concealed=self.look.concealed or self.invisible,
        )


def rules(sheet: str) -> Iterator[tuple[str, Declarations]]:
    """Each selector list with its declarations. Rules for print or for some screens are skipped."""
    try:
        for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True):
            inner = [rule]
            if rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
                is_for_all = tinycss2.serialize(rule.prelude).strip() in ("all", "screen")
                inner = tinycss2.parse_rule_list(rule.content) if is_for_all else []
            for part in inner:
                if part.type == "qualified-rule" and (declared := _declarations(part.content)):
                    yield tinycss2.serialize(part.prelude), declared
    except (ValueError, RecursionError):  # A number of thousands of digits, or as many brackets.
        return


def declarations(style: str) -> Declarations:
    """Those of a style attribute. They are shared, and must not be changed."""
    return _cached_declarations(style) if len(style) < 2000 else _declarations(style)


def _declarations(source: Any) -> Declarations:
    found: Declarations = {}
    try:
        for item in tinycss2.parse_blocks_contents(source, skip_comments=True):
            if item.type == "declaration" and _PROPERTIES.fullmatch(name := item.lower_name):
                value = tinycss2.serialize(t for t in item.value if t.type != "comment")
                value = value.strip().lower()[:_LONGEST_VALUE]
                if name != "color" or value in _INHERITING or _colour(value):  # Else it is void.
                    found[_SAME_AS.get(name, name) + ("!" if item.important else "")] = value
    except (ValueError, RecursionError):
        pass
    return found


_cached_declarations = lru_cache(maxsize=256)(_declarations)


def resolved(declared: Declarations, variables: Declarations) -> Declarations:
    """With the important declarations in force, and variables filled in."""
    important = {name[:-1]: value for name, value in declared.items() if name.endswith("!")}

    def fill(use: re.Match[str]) -> str:
        return variables.get(use[1], use[2] or "unknown").strip()

    return {
        name: _VARIABLE.sub(fill, value)[:_LONGEST_VALUE] if "var(" in value else value
        for name, value in (declared | important).items()
    }


def styled(parent: Style, css: Declarations) -> Style:
    """The style of an element with these declarations."""
    look, ink_opacity = parent.look, parent.ink_opacity
    ink = look.ink
    for value in (css.get("color"), css.get("-webkit-text-fill-color")):
        if value and (colour := _colour(value)):
            ink, ink_opacity = colour
    if "text" in (css.get("background-clip"), css.get("-webkit-background-clip")):
        ink, ink_opacity, ground = None, 1.0, look.ground  # The letters show the background.
    else:
        ground = _ground(css, look.ground, ink)
    if css.get("text-shadow", "none") != "none" and any(_colours(css["text-shadow"])):
        ground = next(_colours(css["text-shadow"]))[0]
    faded = re.search(r"opacity\(([^)]*)", css.get("filter", ""))
    opacity = _share(css.get("opacity", "1")) * _share(faded[1] if faded else "1")
    decoration = css.get("text-decoration", "") + css.get("text-decoration-line", "")
    look = Look(
        ink=ink,
        ground=ground,
        points=_font_size(css.get("font-size", ""), look.points),
        opacity=look.opacity * min(opacity, 1),
        concealed=look.concealed or _conceals(css, look.points),
        struck=look.struck or "line-through" in decoration,
    )
    visibility, spaces = css.get("visibility", "inherit"), css.get("white-space", "inherit")
    return Style(
        look,
        ink_opacity,
        parent.invisible if visibility == "inherit" else visibility in ("hidden", "collapse"),
        parent.keeps_lines if spaces == "inherit" else spaces.startswith(("pre", "break")),
    )


def _colours(value: str) -> Iterator[tuple[Colour | None, float]]:
    for token in tinycss2.parse_component_value_list(value):
        colour = parse_color(token)
        if colour is None or isinstance(colour, str):
            continue
        if colour.space in ("srgb", "hsl", "hwb"):
            red, green, blue = (min(max(0.0, c or 0), 1.0) for c in colour.to("srgb").coordinates)
            yield (red, green, blue), colour.alpha
        else:  # Of the other spaces, only white is recognised.
            top = {"lab": 100, "lch": 100, "oklab": 1, "oklch": 1}.get(colour.space)
            is_white = top and (colour.coordinates[0] or 0) > 0.97 * top
            yield ((1.0, 1.0, 1.0) if is_white else None), colour.alpha


@lru_cache(maxsize=256)
def _colour(value: str) -> tuple[Colour | None, float] | None:
    """The colour and its opacity, or None if the value leaves the inherited one in force."""
    if value in ("initial", "black", "windowtext", "canvastext"):
        return BLACK, 1.0
    if re.fullmatch("[0-9a-f]{6}|[0-9a-f]{3}", value):  # Old pages leave out the "#".
        value = f"#{value}"
    try:
        colour = next(_colours(value), None)
    except (ArithmeticError, ValueError, RecursionError):
        return None
    return colour or ((None, 1.0) if "(" in value or "unknown" in value else None)


def _ground(css: Declarations, below: Colour | None, ink: Colour | None) -> Colour | None:
    value = css.get("background", "")
    if re.search(r"url\(|gradient\(", value + css.get("background-image", "")):
        return None
    if value == "currentcolor":
        return ink
    colour, opacity = _colour(value) or (None, 0)
    if not opacity:
        return below
    return mixed(colour, below, opacity) if colour and below else colour if opacity == 1 else None


def _share(value: str) -> float:
    number = _LENGTH.fullmatch(value.strip())
    return max(float(number[1]), 0) / (100 if number[2] == "%" else 1) if number else 1.0


def _points(value: str, em: float) -> float | None:
    if not (length := _LENGTH.fullmatch(value.strip())):
        return None
    unit = _POINTS.get(length[2]) or _SHARES.get(length[2], 0) * em
    return float(length[1]) * unit if length[2] in _POINTS or length[2] in _SHARES else None


def _font_size(value: str, inherited: float) -> float:
    for word in re.sub(r"\s*/\s*\S*", "", value).split():
        if _NAMED_SIZE.fullmatch(word) or word.startswith(("calc(", "clamp(", "max(", "unknown")):
            return 12.0
        is_weight = re.fullmatch("[1-9]00", word)
        if not is_weight and (points := _points(word, inherited)) is not None and points >= 0:
            return min(points, 1000)
    return inherited


def _conceals(css: Declarations, em: float) -> bool:
    def lengths(*names: str) -> list[float]:
        # A percentage here is of the box around, which is not known.
        given = (css[name] for name in names if name in css and not css[name].endswith("%"))
        return [points for value in given if (points := _points(value, em)) is not None]

    shifts = lengths("text-indent", "margin-left", "margin-top")
    if css.get("position") in ("absolute", "fixed", "relative"):
        shifts += lengths("left", "right") + [min(top, 0) for top in lengths("top")]
    transform = css.get("transform", "")
    shifts += [_points(shift, em) or 0 for shift in _MOVED.findall(transform)]
    scales = [*_SCALED.findall(transform), css.get("scale", "1"), css.get("zoom", "1")]
    sizes = lengths("width", "height", "max-width", "max-height")
    return (
        css.get("display") == "none"
        or css.get("content-visibility") == "hidden"
        or any(not -_FAR_POINTS < shift < _WIDER_THAN_A_SCREEN for shift in shifts)
        or any(_share(scale.lstrip("-")) < 0.2 for scale in scales)
        or (css.get("overflow", "visible") != "visible" and any(size < 2 for size in sizes))
        or bool(_CLIPPED.search(css.get("clip", "") + css.get("clip-path", "")))
    )
