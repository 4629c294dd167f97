"""The `chestscribe` command: gathers the `command` of each module in `app.commands`."""

import importlib
import pkgutil
from typing import Any

import click

from app import commands
from app.errors import ChestscribeError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(commands.__path__)
        return sorted(module.name for module in modules if not module.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"app.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ChestscribeError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands)
@click.version_option(package_name="chestscribe")
def main() -> None:
    """Draft chest X-ray reports. A research tool, not a medical device."""
