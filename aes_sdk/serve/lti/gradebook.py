"""Reads a line item's results from the platform, and posts a plan's entries to it one by one."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

import requests
from pydantic import BaseModel, ValidationError
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.grade import Grade
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from aes_sdk.classroom.model import Json
from aes_sdk.classroom.plan import PlanLine
from aes_sdk.core.errors import InputError
from aes_sdk.lms.lti import LineItem, Shown, platform_name
from aes_sdk.lms.protocol import UploadEntry
from aes_sdk.serve.lti.client import Connector, ForeignAddress, PlatformSession, configuration
from aes_sdk.serve.lti.feedback import as_html
from aes_sdk.sql.linked_class import OneClass, PageKind
from aes_sdk.sql.platforms import Platform

_PAUSE, _LONGEST_PAUSE = 5, 3600  # Seconds. The first is for a platform that does not say.
_SECONDS_TO_ARRIVE = 90  # From sending a post, until it is taken to be lost.
_ASK = "Show your administrator this message."


class Busy(Exception):
    """The platform cannot be called for so many seconds."""


class _Result(BaseModel):
    userId: str | int  # Moodle's is a number.
    resultScore: float | None = None
    resultMaximum: float | None = None
    comment: str | None = None


class _Score(Grade):
    def __init__(self, body: dict[str, Any]) -> None:
        self._body = body

    def get_value(self) -> str:
        return json.dumps(self._body)


class Gradebook:
    """A class's line item. Its methods raise Busy, or InputError if waiting will not help."""

    def __init__(self, classes: OneClass, platform: Platform, http: PlatformSession) -> None:
        self.classes, self._platform, self._link = classes, platform, classes.link()
        registration = configuration(platform).find_registration_by_issuer(platform.issuer)
        endpoint: Any = self._link.endpoint
        self._service = AssignmentsGradesService(Connector(registration, http), endpoint)

    def read(self, comments: bool) -> LineItem:
        """The target as it stands, with every post that got no answer settled if it can be."""
        service, kind = self._service, self._platform.kind
        if not self._link.endpoint["lineitem"]:
            raise InputError(
                "This link has no column in the gradebook. Make it a graded assignment in the "
                "course, and open it again."
            )
        if not (service.can_put_grade() and service.can_read_grades()):
            raise InputError(f"The platform does not let this tool read and post grades. {_ASK}")
        if (seconds := self._link.busy_until - time.time()) > 0:
            raise Busy(math.ceil(seconds))
        # Before the results, so that these cannot be older than what another sender has recorded.
        posted, now = self.classes.posted(), time.time()
        with self._explained():
            item = service.get_lineitem() if service.can_read_lineitem() else None
            maximum = float((item and item.get_score_maximum()) or 0) or None
            shown = {
                str(each.userId): Shown(
                    each.resultScore, each.resultMaximum or 1, each.comment or ""
                )
                for each in map(_Result.model_validate, service.get_grades())
            }
        for user, old in posted.items():
            new = old.settled(shown.get(user, Shown()), kind, now)
            if new != old and self.classes.swap_posted(user, old, new):
                posted[user] = new
        name = platform_name(self._platform.id)
        return LineItem(
            platform=name, kind=kind, maximum=maximum, shown=shown, posted=posted, comments=comments
        )

    def post(self, target: LineItem, line: PlanLine) -> str | None:
        """Post one student's entry. Return the platform's words if it refuses that student."""
        entry = line.entry
        assert entry and line.review
        user, essay, classes = entry.recipient.id, line.review.submission, self.classes
        body = target.body(
            entry, datetime.fromisoformat(essay.received) if essay.received else None
        )
        old, new = target.posted[user], target.record(entry, int(time.time()) + _SECONDS_TO_ARRIVE)
        if not classes.swap_posted(user, old, new):
            raise Busy(1)  # Someone else is sending.
        page = _marked_page(entry, target.comments) | {"share": new.share}
        classes.save_page(essay.id, PageKind.MARKED, page)
        with self._explained():
            try:
                self._service.put_grade(_Score(body))
            except requests.JSONDecodeError:  # It succeeded, and said so in other words.
                pass
            except LtiServiceException as error:
                if (status := error.response.status_code) < 500:
                    classes.swap_posted(user, new, old)
                elif status in (500, 503):  # It has ended, and the results will tell how.
                    classes.swap_posted(user, new, replace(new, until=0))
                if status == 401 or status < 400 or _is_busy(error.response):
                    raise
                return _words(error.response)
        classes.swap_posted(user, new, new.confirmed)
        return None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ForeignAddress as error:
            site = urlsplit(str(error.request and error.request.url)).netloc[:200]
            cause = f"The platform gave an address at {site}, which is not registered as its own."
            raise InputError(f"{cause} It was not called. {_ASK}") from None
        except LtiServiceException as error:
            if not _is_busy(error.response):
                raise InputError(
                    f"The platform refused: {_words(error.response)}. {_ASK}"
                ) from None
            seconds = _retry_after(error.response)
            self.classes.change_link(busy_until=math.ceil(time.time() + seconds) if seconds else 0)
            raise Busy(seconds) from None
        except (LtiException, ValidationError, ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"The platform's answer is not as LTI has it. {_ASK}") from None
        except requests.RequestException:
            raise Busy(_PAUSE) from None


def _marked_page(entry: UploadEntry, has_comment: bool) -> Json:
    """It compares with an earlier draft only if that had the teacher's grade, not the model's."""
    page, now = entry.page, datetime.now(UTC).isoformat(timespec="microseconds")
    if page.earlier and not page.earlier.result.graded:
        page = replace(page, earlier=None)
    if not has_comment:
        page = replace(page, comment="", strengths=(), next_steps=())
    return {"html": as_html(page, with_score=True)[0], "user": entry.recipient.id, "at": now}


def _is_busy(response: requests.Response) -> bool:
    """Canvas says so with a 403."""
    is_throttled = response.status_code == 403 and "Rate Limit Exceeded" in response.text
    return is_throttled or response.status_code in (408, 429) or response.status_code >= 500


def _retry_after(response: requests.Response) -> int:
    try:
        seconds = Retry().parse_retry_after(response.headers.get("Retry-After", ""))
    except InvalidHeader:
        return _PAUSE
    return min(math.ceil(seconds), _LONGEST_PAUSE)


def _words(response: requests.Response) -> str:
    is_json = "json" in response.headers.get("Content-Type", "")
    return f"{response.status_code} {response.text[:200] if is_json else response.reason}".strip()
