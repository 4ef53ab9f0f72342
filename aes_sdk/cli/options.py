"""Options that several commands share. A group of them reaches a command as one argument."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click
from click.core import ParameterSource

from aes_sdk.cli.terminal import note, warn, worded
from aes_sdk.core.errors import InputError, UnknownPromptError
from aes_sdk.core.grading import Grading, parse_grading
from aes_sdk.core.prompts.library import nearest
from aes_sdk.core.prompts.stores import PromptStore
from aes_sdk.core.prompts.stores.folder import FolderStore
from aes_sdk.core.rubric import Criterion, Rubric
from aes_sdk.core.scoring.engine import Engine, open_engine
from aes_sdk.core.system.extras import need_extra
from aes_sdk.core.system.files import make_private
from aes_sdk.formats import limits
from aes_sdk.formats.tables.columns import ID, PROMPT, SCORE, TEXT, Columns, listed
from aes_sdk.lms.graded.marking import are_raters
from aes_sdk.lms.graded.returned import UploadLog

if TYPE_CHECKING:
    from aes_sdk.sql.database import Database

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path)
EMBEDDED = "embedded"
_MOST_NAMES_SEARCHED = 300
_DATABASES = (
    f"sqlite:///PATH, postgresql://USER:PASSWORD@HOST/NAME, or {EMBEDDED}: the file in your user's "
    "application folder."
)


def group(name: str, build: Callable[..., object], *options: Decorator) -> Decorator:
    """Add the options. The command gets what `build` makes of them, as its argument `name`.

    `build` is given every argument of the command that it has a parameter for.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def grouped(**given: Any) -> Any:
            taken = {key: given.pop(key) for key in signature(build).parameters if key in given}
            return command(**given, **{name: build(**taken)})

        decorated: Command = grouped
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def is_typed(option: str) -> bool:
    """Whether it was given on the command line, and not by default or in the environment."""
    return click.get_current_context().get_parameter_source(option) is ParameterSource.COMMANDLINE


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
device = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True
)
threads = click.option("--threads", type=click.IntRange(min=1), help="Cores to use.")
prompt = click.option(
    "--prompt", metavar="NAME", help="Score every essay on this prompt, whatever a column says."
)
all_rows = click.option(
    "--all-rows",
    is_flag=True,
    help="Take the program's own scores, in its output or in an LMS's export, as yours too.",
)


def content_of(path: Path) -> bytes:
    """The bytes of a file or a pipe, up to just past the limit that its reader checks."""
    try:
        with click.open_file(path, "rb") as file:
            return bytes(file.read(limits.WHOLE_TABLE + 1))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


class RubricFile(NamedTuple):
    """What --rubric and --rubric-name say."""

    path: Path
    title: str | None

    def read(self, scale: Grading | None = None) -> Rubric:
        """`scale` is for the criteria that have none in the file."""
        from aes_sdk.formats.rubrics import read_rubric  # Other commands start faster without it.

        return read_rubric(content_of(self.path), str(self.path), warn, scale, self.title)


def _rubric_file(rubric: Path | None, rubric_name: str | None) -> RubricFile | None:
    if rubric is None and rubric_name is not None:
        raise InputError("--rubric-name chooses a rubric in a file. Name the file with --rubric.")
    return RubricFile(rubric, rubric_name) if rubric else None


rubric = group(
    "rubric_file",
    _rubric_file,
    click.option(
        "--rubric",
        type=PATH,
        help="A grid in Word or Excel, a table of criteria, or a rubric from Canvas, Google "
        "Classroom or Turnitin. It may be a sheet beside the grades.",
    ),
    click.option("--rubric-name", metavar="TITLE", help="Which one, if the file has several."),
)


def scale(help: str) -> Decorator:
    """Add --scale, as a Grading or None."""
    return click.option(
        "--scale",
        metavar="SCALE",
        callback=lambda _context, _option, text: None if text is None else parse_grading(text),
        help=f"{help} Write MIN:MAX[:STEP], or levels from the lowest: F,D,C,B,A or F=50,D=65,...",
    )


def rubric_from(scale: Grading | None, file: RubricFile | None, columns: Columns) -> Rubric | None:
    """What --scale, --rubric and the score columns say. None if they name no scale."""
    rubric = file and file.read(scale)
    if rubric and rubric.names and columns.scores:
        raise InputError(
            "With --rubric, each criterion is read from the column of its name. Leave out "
            "--score-column."
        )
    if rubric:
        return rubric
    if len(columns.scores) < 2 or columns.raters:
        return Rubric.of(scale) if scale else None
    if are_raters(columns.scores):
        note(f"{listed(columns.scores)} are taken as raters. To make them criteria, use --rubric.")
        return Rubric.of(scale) if scale else None
    if scale is None:
        raise InputError(
            f"The criteria {listed(columns.scores)} need a scale. Give --scale, such as 1:4, for "
            "all of them, or --rubric for one each."
        )
    return Rubric.of(scale, list(map(Criterion, columns.scores)))


def columns(*roles: str, plain_tables: bool = False, grades: bool = False) -> Decorator:
    """Add --ROLE-column for each role and the reader's options, as `columns`.

    With `plain_tables`, the options for workbooks and worksheets are left out. With `grades`,
    there may be several score columns, and the essays may come apart from them.
    """
    options: list[Decorator] = []
    for role in roles:
        several = grades and role == "score"
        about = (
            f"The {getattr(Columns(), role).label} column. By default chosen by name and contents."
        )
        about += " Give it once for each of several criteria." if several else ""
        options.append(
            click.option(f"--{role}-column", metavar="NAME", multiple=several, help=about)
        )
        if several:
            about = "A second rater's scores."
            options.append(click.option("--second-score-column", metavar="NAME", help=about))
    if not plain_tables:
        about = (
            "The zip or folder with an LMS export's essays. By default the zip beside a worksheet."
        )
        if grades:
            about = "The essays, where the grades come apart from them: a zip, folder or table."
        options += [
            click.option(
                "--sheet", metavar="NAME", help="The sheet of a workbook that has several."
            ),
            click.option("--submissions", type=PATH, help=about),
            click.option(
                "--teams-assignment", metavar="TITLE", help="Which one, in Teams' Student Work."
            ),
        ]
    return group("columns", _columns, *options)


def _columns(
    text_column: str | None,
    id_column: str | None = None,
    prompt_column: str | None = None,
    score_column: tuple[str, ...] | str | None = None,
    second_score_column: str | None = None,
    sheet: str | None = None,
    submissions: Path | None = None,
    teams_assignment: str | None = None,
) -> Columns:
    given = score_column if isinstance(score_column, tuple) else filter(None, [score_column])
    scores = tuple(dict.fromkeys(given))
    if second_score_column is not None:
        if len(scores) != 1 or second_score_column in scores:
            raise InputError(
                "--second-score-column needs one other --score-column: the first rater's."
            )
        scores += (second_score_column,)
    roles = TEXT.named(text_column), ID.named(id_column), PROMPT.named(prompt_column)
    score = SCORE.named(next(iter(scores), None))
    raters = second_score_column is not None
    return Columns(
        *roles, score, sheet, submissions, scores, raters, teams_assignment=teams_assignment
    )


class Model(NamedTuple):
    """Which model to open, and how. The fields are keywords of Scorer."""

    model: str
    trust_pickle: bool
    device: str = "auto"
    threads: int | None = None

    def open(self, store: PromptStore | None = None) -> Engine:
        """Load it."""
        return open_engine(**self._asdict(), store=store)


# It also takes in --device and --threads, where a command has them.
model = group(
    "model",
    Model,
    click.option(
        "--model", default="default", metavar="NAME|FOLDER", help="default, fast, or a bundle."
    ),
    click.option(
        "--trust-pickle",
        is_flag=True,
        help="Use the bundle's scikit-learn pickle, which can run any code, not its safe copy.",
    ),
)
prompts_dir = click.option(
    "--prompts-dir",
    type=PATH,
    envvar="AES_PROMPTS_DIR",
    show_envvar=True,
    default=lambda: Path(click.get_app_dir("aes-sdk")) / "prompts",
    help="Where your own prompts are kept. `aes info` shows the default.",
)


def upload_log() -> UploadLog:
    """The log of uploaded grades. It is in the prompts folder, even with a database."""
    folder = Path(click.get_current_context().params["prompts_dir"])
    return UploadLog(folder.expanduser() / "uploads")


def database(default: str | None = EMBEDDED, help: str = "") -> Decorator:
    """Add --database, as a URL."""
    return click.option(
        "--database",
        metavar="URL",
        envvar="AES_DATABASE",
        show_envvar=True,
        default=default,
        show_default=True,
        help=help + _DATABASES,
    )


def embedded_file() -> Path:
    """The desk's database, unless it is given another."""
    return Path(click.get_app_dir("aes-sdk")) / "aes.sqlite"


def open_database(url: str) -> "Database":
    """Open the database that --database names."""
    need_extra("sql", "A database", "sqlalchemy")
    from aes_sdk.sql import database

    if url != EMBEDDED:
        return database.open_database(url)
    file = embedded_file()
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    make_private(file.parent)
    return database.open_database(database.sqlite_url(file))


class Storage(NamedTuple):
    """Where prompts are kept: in a folder, or in a database."""

    prompts_dir: Path
    database: str | None
    tenant: str | None

    def stores(self, every_tenant: bool = False) -> dict[str | None, PromptStore]:
        """The stores by tenant, which is None for a folder. Only one, unless `every_tenant`."""
        if is_typed("prompts_dir") and is_typed("database"):
            raise InputError("Prompts are kept in one place. Give --prompts-dir or --database.")
        if self.database is None or is_typed("prompts_dir"):
            if self.tenant is not None:
                raise InputError("A folder has no tenants. Give --database, or leave out --tenant.")
            return {None: FolderStore(self.prompts_dir)}
        opened = open_database(self.database)
        from aes_sdk.sql.store import DEFAULT_TENANT, store_in, tenants_of

        unnamed = tenants_of(opened) if every_tenant else [DEFAULT_TENANT]
        tenants = unnamed if self.tenant is None else [self.tenant]
        return {tenant: store_in(opened, tenant) for tenant in tenants}


storage = group(
    "storage",
    Storage,
    prompts_dir,
    database(None, "In place of a folder, the database of `aes serve`: "),
    click.option("--tenant", metavar="NAME", help="Whose prompts in the database."),
)


def store(command: Command) -> Command:
    """Add the options of `storage`, as the one `store` that they name."""

    @wraps(command)
    def with_store(storage: Storage, **given: Any) -> Any:
        (opened,) = storage.stores().values()
        try:
            return command(store=opened, **given)
        except UnknownPromptError as error:
            # Unlike a service's client, this user can list all names, so suggesting leaks nothing.
            known = list(islice(opened.names(), _MOST_NAMES_SEARCHED)) if error.name else []
            hint = nearest(error.name or "", known, "Of your own, the nearest are")
            raise UnknownPromptError(worded(error) + hint) from error

    return storage(with_store)


engine = group("engine", lambda model, store: model.open(store), model, store)
