"""What every image command does: check its options, name its outputs, and process its inputs."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from pyhough import console
from pyhough.cli import debugging
from pyhough.cli.options import chosen_devices
from pyhough.errors import UsageError
from pyhough.files.atomic import protecting
from pyhough.folders import batch, extras, paths
from pyhough.folders.batch import Command


def _check_options(command: Command, options: Namespace) -> None:
    if absent := set(options.dump) - {*command.stages, "all"}:
        raise UsageError(
            f"-d {min(absent)}: with these options the stages are {', '.join(command.stages)}"
        )
    if options.skip_existing and options.no_image:
        raise UsageError("--skip-existing looks for pictures, and this run writes none")
    if options.value_range and command.reads_mask:
        raise UsageError("--value-range scales a picture, and this run reads a mask: zero or not")


def process(command: Command, options: Namespace, also_read: Sequence[Path] = ()) -> int:
    """Return the exit status. `also_read` are further inputs, which no output may replace."""
    options.no_image |= not command.draws
    _check_options(command, options)
    plan = paths.plan(
        options,
        command.tag,
        command.stages,
        also_read,
        command.partner,
        [extra.tag for extra in command.extras],
        command.rewrites,
        bool(command.volumes),
    )
    inputs = [*(path for task in plan.tasks for path in task.views), *also_read]
    for extra in command.extras:
        extras.check(extra, plan.tasks, inputs, (command.tag, *command.stages), options)
    for notice in plan.notices:
        console.tell(notice)

    with protecting(inputs), debugging.tools(options, inputs):
        devices = chosen_devices(options)
        if options.decoder == "gpu" and "cpu" in devices:
            if options.cpu:
                raise UsageError("--decoder gpu cannot go with --cpu")
            options.decoder = "cpu"
            console.tell("with no GPU, --decoder gpu decodes on the CPU")
        is_watched = debugging.observing(options)
        return batch.process(command, plan, devices, options, is_watched=is_watched)
