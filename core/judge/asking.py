"""Asking about many posts at once, and bearing with a server's faults."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial

from relook.core.errors import RelookError
from relook.core.judge import answers
from relook.core.judge.answers import REFUSAL, Answer, Fault
from relook.core.judge.complaints import Complaint
from relook.core.judge.connection import Connection, Reply, Unreachable
from relook.core.judge.dialect import Dialect
from relook.core.judge.endpoint import LONG_SECRET, URL
from relook.core.judge.prompts import Prompt
from relook.core.progress import Progress

# A request that timed out may have been charged for. Other faults get one try.
TRIES = {Fault.RATE_LIMITED: 8, Fault.SERVER: 3, Fault.TIMED_OUT: 2}
FIRST_WAIT = 1.0  # in seconds, and then twice as long each time
LONGEST_WAIT = 120
GIVE_UP_AFTER = 25  # requests in a row that brought nothing
KEPT = "The answers so far are kept, and will not be asked for again."


class Asking:
    def __init__(self, connection: Connection, prompt: Prompt) -> None:
        self.connection, self.endpoint, self.prompt = connection, connection.endpoint, prompt
        self.faults: Counter[Fault] = Counter()
        self.tokens = 0
        self.last_complaint = ""
        self._dialect: Dialect | None = None  # the one that the server has accepted
        self._is_reached = False
        self._in_vain = 0
        self._paused_until = 0.0
        self._lock, self._stopped = threading.Lock(), threading.Event()

    @property
    def gave_up(self) -> bool:
        return self._stopped.is_set()

    def ask_all(
        self,
        messages: dict[str, str],
        keep: Callable[[str, Answer], None],
        parallel: int,
        progress: Progress,
    ) -> None:
        """Each answer is kept under its message's key before its thread asks for another."""

        def work(key: str) -> None:
            try:
                if (answer := self._ask(messages[key])) is not None:
                    keep(key, answer)
            except BaseException:
                self._stopped.set()
                raise

        # In the order of their hashes, so that any part of the work is a fair sample of it.
        keys = sorted(messages)
        for key in keys[:1]:
            work(key)  # alone, to meet a wrong key or a rejected parameter only once
        with ThreadPoolExecutor(parallel) as pool:
            try:
                for done, one in enumerate(as_completed(pool.submit(work, k) for k in keys[1:]), 2):
                    one.result()
                    progress(done / len(keys))
            except BaseException:
                self._stopped.set()
                raise

    def _ask(self, message: str) -> Answer | None:
        met: Counter[Fault] = Counter()
        while self._wait_for_turn():
            try:
                outcome, wait = self._try(message)
            except Unreachable as error:
                # A server that was there a moment ago may be restarting.
                if not self._is_reached or met[Fault.SERVER] + 1 >= TRIES[Fault.SERVER]:
                    cure = f"Check that its server is running, and that {URL} is right."
                    raise self._fatal(
                        f"Cannot reach {self.endpoint.host} ({error}). {cure}"
                    ) from None
                outcome, wait = Fault.SERVER, None
            self._count(outcome)
            if not isinstance(outcome, Fault):
                return outcome
            met[outcome] += 1
            is_last = met[outcome] >= TRIES.get(outcome, 1)
            wait = FIRST_WAIT * 2 ** (met[outcome] - 1) if wait is None else wait
            if outcome == Fault.RATE_LIMITED:
                if is_last or wait > LONGEST_WAIT:
                    when = "later" if is_last else f"in {wait / 60:,.0f} minutes"
                    raise self._fatal(f"{self.endpoint.host} limits the rate. Start again {when}.")
                self._paused_until = max(self._paused_until, time.monotonic() + wait)
            elif is_last:
                return REFUSAL if outcome == Fault.REFUSED else None
            else:
                self._stopped.wait(min(wait, LONGEST_WAIT))
        return None

    def _try(self, message: str) -> tuple[Answer | Fault, float | None]:
        """With the seconds to wait, if the server names them."""
        dialect = first = self._dialect or Dialect()
        while True:
            result = self.connection.send(dialect.request(self.prompt, message))
            self._is_reached = True
            if isinstance(result, Fault):
                return result, None
            if isinstance(result, Reply):
                if dialect != first or not self._dialect:
                    self._dialect = dialect
                return self._read(result), None
            if cause := result.hopeless(self.endpoint):
                raise self._fatal(cause)
            if not (plainer := self._plainer(dialect, result)):
                self.last_complaint = str(result)
                return result.fault, result.wait
            dialect = plainer

    def _plainer(self, dialect: Dialect, complaint: Complaint) -> Dialect | None:
        """Until a request has passed, a rejection that names nothing may be of any part."""
        if complaint.fault in (Fault.REFUSED, Fault.RATE_LIMITED):
            return None
        is_guessing = complaint.fault == Fault.REJECTED and not self._dialect
        return dialect.plainer(complaint.words) or (dialect.plainer() if is_guessing else None)

    def _read(self, reply: Reply) -> Answer | Fault:
        with self._lock:
            self.tokens += reply.tokens
        redact = partial(self.endpoint.redacted, shortest=LONG_SECRET)
        return Fault.REFUSED if reply.is_refusal else answers.read(self.prompt, reply.text, redact)

    def _count(self, outcome: Answer | Fault) -> None:
        with self._lock:
            if isinstance(outcome, Fault):
                self.faults[outcome] += 1
            if not isinstance(outcome, Fault) or outcome == Fault.REFUSED:
                self._in_vain = 0
            elif outcome != Fault.RATE_LIMITED:
                self._in_vain += 1
            if self._in_vain >= GIVE_UP_AFTER:
                self._stopped.set()

    def _wait_for_turn(self) -> bool:
        """A rate limit holds back every thread. False once the work has stopped."""
        while not self._stopped.wait(max(self._paused_until - time.monotonic(), 0)):
            if time.monotonic() >= self._paused_until:
                return True
        return False

    def _fatal(self, cause: str) -> RelookError:
        return RelookError(f"{cause} {KEPT}" if self._dialect else cause)
