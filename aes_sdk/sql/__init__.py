"""Prompts in SQLite or PostgreSQL. It needs the extra aes-sdk[sql]."""

try:
    from aes_sdk.sql.store import SqlStore
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'aes_sdk.sql needs the extra aes-sdk[sql]. In a clone, run pip install ".[sql]"',
        name=error.name,
    ) from error

__all__ = ["SqlStore"]
