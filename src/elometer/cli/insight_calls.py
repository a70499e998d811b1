"""What `insights` and `report` share."""

from elometer.cli.calls import Out, Writing
from elometer.cli.progress import watching
from elometer.errors import UsageError
from elometer.io import terminal
from elometer.io.outputs import Outputs
from elometer.notes import Note
from elometer.options.request import Switch, option
from elometer.play.insights.one_player import insights
from elometer.play.insights.results import Insights
from elometer.play.requests import InsightsRequest
from elometer.views.tables.insight_sheets import retry_pgn

REPORT = "a report"  # the kind of output, for one player or for a pupil


class InsightCall(Writing, InsightsRequest):
    prepare: Switch = option("Prepare", "Advise the player's opponent instead.", False)
    retry: Out = option("Retry", "Write the costliest mistakes as positions to retry, in PGN.")

    def run(self, outputs: Outputs) -> Insights:
        retry = outputs.optional(self.retry, "positions to retry")
        if retry and self.method == "instant":
            raise UsageError(Note("cli.retry-needs-engine"))
        with watching("Judging games") as signs:
            found = insights(self, **signs)
        terminal.warn(found.warnings)
        if retry and found.mistakes:
            retry.write(retry_pgn(found).encode(errors="replace"))
        elif retry:
            terminal.warn([Note("cli.no-mistake" if found.engine else "cli.no-engine-ran", file=retry.name)])
        return found
