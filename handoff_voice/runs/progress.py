"""What the nodes of one run share: its counts, its open sources and its trouble."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from handoff_voice.connectors.protocol import Source
from handoff_voice.domain.accounts import Account
from handoff_voice.domain.errors import HandoffError, Unavailable
from handoff_voice.domain.events import RunEvent
from handoff_voice.domain.runs import Run
from handoff_voice.domain.workflows import Workflow
from handoff_voice.runs.context import Context
from handoff_voice.store.trouble import StoreTrouble

_MOST_PROBLEMS = 20


class Progress:
    def __init__(self, context: Context, workflow: Workflow, run: Run) -> None:
        self.context = context.within(workflow.workspace)
        self.workflow = workflow
        self.run = run
        self._connections = ExitStack()
        self._open: dict[str, tuple[Account, Source]] = {}

    def connect(self, account: Account) -> Source:
        source = self._connections.enter_context(self.context.source(account, self.run.id))
        self._open[account.id] = account, source
        return source

    def reachable(self) -> list[tuple[Account, Source]]:
        return list(self._open.values())

    @contextmanager
    def surviving(self, account: Account) -> Iterator[None]:
        """One account's failure is recorded, and the others go on."""
        try:
            yield
        except StoreTrouble:
            raise
        except HandoffError as error:
            self._open.pop(account.id, None)
            self.fail(error)

    def fail(self, error: HandoffError | None) -> None:
        if error:
            # Its fix has to be made there, whichever workspace is current.
            name = self.context.workspace_name
            text = f"In the workspace {name}: {error}" if name else str(error)
            self.run = self.run.but(error=text, retryable=isinstance(error, Unavailable))

    def add(self, **counts: int) -> None:
        self.run = self.run.but(**{name: getattr(self.run, name) + n for name, n in counts.items()})

    def note(self, problems: Iterable[str]) -> None:
        distinct = tuple(dict.fromkeys([*self.run.problems, *problems]))
        self.run = self.run.but(problems=distinct[:_MOST_PROBLEMS])

    def save(self) -> None:
        run = self.run
        self.context.store.put(run)
        counts = run.model_dump(include={"workflow", "status", "items", "handled", "asked"})
        self.context.emit(RunEvent(run=run.id, **counts))

    def close(self) -> None:
        self._connections.close()
