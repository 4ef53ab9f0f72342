"""An option that is given twice. Left to itself, click would drop the first in silence."""

import click

from aes_sdk.cli.terminal import warn
from aes_sdk.core.errors import InputError

# These name data, so whoever gives two wants both. Any other is a setting, which a later one
# overrides, as when a script adds its own to a shell alias.
_NAME_DATA = (
    "-column", "--sheet", "--submissions", "--gradebook", "--assignment", "--template",
    "--validation", "--test", "--prompts", "--methods", "--rubric", "--ungraded",
)  # fmt: skip
_FIXES = {
    "--score-column": "`aes evaluate` takes a second rater with --second-score-column, and finds "
    "the columns of a prompt's criteria by their names.",
    "--text-column": "Run the command once for each essay question.",
    "--sheet": "Run the command once for each sheet, or copy their rows into one.",
    "--methods": "Join them with commas.",
}


def check_repeats(command: click.Command, arguments: list[str]) -> None:
    """Refuse two values for an option that names data. For any other, say which is used."""
    while isinstance(command, click.Group) and arguments and arguments[0] in command.commands:
        command, arguments = command.commands[arguments[0]], arguments[1:]
    options = [option for option in command.params if isinstance(option, click.Option)]
    for option, values in zip(options, _all_values(options, arguments), strict=True):
        name = max(option.opts, key=len)
        if option.multiple or len(set(values)) < 2:
            continue
        if option.is_flag:
            opposite = option.secondary_opts[0]
            warn(f"{name} and {opposite} are both given. The last of them is used.")
        elif name.endswith(_NAME_DATA):
            raise InputError(
                f"{name} is given more than once ({', '.join(map(repr, values))}), and takes only "
                f"one value. {_FIXES.get(name, 'Leave out all but one.')}"
            )
        else:
            dropped = ", ".join(repr(value) for value in values if value != values[-1])
            warn(f"{name} is given more than once. {values[-1]!r} is used, and not {dropped}.")


def _all_values(options: list[click.Option], arguments: list[str]) -> list[list[object]]:
    """Parse the arguments as if every option could be repeated."""
    twins: list[click.Parameter] = []
    for at, option in enumerate(options):
        twins.append(_twin(f"on{at}", option.opts, option))
        if option.secondary_opts:
            twins.append(_twin(f"off{at}", option.secondary_opts, option))
    lenient = click.Command(None, params=twins, add_help_option=False)
    given = lenient.make_context(None, list(arguments), resilient_parsing=True).params
    return [
        [side for side in ("on", "off") if given.get(f"{side}{at}")]
        if option.is_flag
        else list(given.get(f"on{at}") or ())
        for at, option in enumerate(options)
    ]


def _twin(name: str, spellings: list[str], option: click.Option) -> click.Option:
    if option.is_flag or option.count:
        return click.Option([*spellings, name], is_flag=True)
    return click.Option([*spellings, name], multiple=True, nargs=option.nargs)
