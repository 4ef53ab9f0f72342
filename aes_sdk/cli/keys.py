"""aes key add|list|revoke"""

import json

import click

from aes_sdk.cli import options, stores
from aes_sdk.cli.terminal import note, print_table


@click.group()
def key() -> None:
    """Manage the API keys of `aes serve`."""


@key.command()
@click.argument("tenant")
@stores.database
def add(tenant: str, database: str) -> None:
    """Print a new key for TENANT. From the first key on, every request needs one.

    What was stored without keys belongs to the tenant `default`.
    """
    opened = stores.open_database(database)
    from aes_sdk.sql.keys import add_key

    click.echo(add_key(opened, tenant))
    note(f"Keep this key: {opened} holds only its hash.")


@key.command("list")
@stores.database
@options.as_json
def show(database: str, as_json: bool) -> None:
    """List the keys' ids and tenants."""
    opened = stores.open_database(database)
    from aes_sdk.sql.keys import Key, list_keys

    keys = list_keys(opened)
    if as_json:
        click.echo(json.dumps([own._asdict() for own in keys], indent=2))
    else:
        print_table([Key._fields, *([cell or "" for cell in own] for own in keys)])


@key.command()
@click.argument("key_id", metavar="ID")
@stores.database
def revoke(key_id: str, database: str) -> None:
    """Refuse the key with this id from now on, on every instance."""
    opened = stores.open_database(database)
    from aes_sdk.sql.keys import revoke_key

    revoke_key(opened, key_id)
    note(f"Revoked {key_id}.")
