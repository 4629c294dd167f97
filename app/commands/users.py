import sys

import click

_ROLE = click.Choice(["radiologist", "admin", "service"], case_sensitive=False)
_password_stdin = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input."
)


@click.group()
def command() -> None:
    """Add and list accounts, and reset a password."""


@command.command()
@click.argument("name")
@click.option("--role", type=_ROLE, required=True, help="A service submits and reads, by token.")
@_password_stdin
def add(name: str, role: str, password_stdin: bool) -> None:
    """Add an account. Without a terminal or --password-stdin, it works by token alone."""
    from app.settings import load_settings
    from app.workflow.accounts import add_user
    from app.workflow.actors import COMMAND_LINE, Role
    from app.workflow.services import Services

    wants_password = password_stdin or (role != "service" and sys.stdin.isatty())
    password = _read_password(password_stdin) if wants_password else None
    with Services(load_settings()) as services:
        user = add_user(services, COMMAND_LINE, name, Role(role), password)
    click.echo(f"Added {user.name} ({role})." + ("" if password else " It works by token alone."))


@command.command("password")
@click.argument("name")
@_password_stdin
def reset_password(name: str, password_stdin: bool) -> None:
    """Set an account's password, and end its sign-ins."""
    from app.settings import load_settings
    from app.workflow.accounts import set_password
    from app.workflow.actors import COMMAND_LINE
    from app.workflow.services import Services

    password = _read_password(password_stdin)
    with Services(load_settings()) as services:
        set_password(services, COMMAND_LINE, name, password)
    click.echo("The password is set.")


@command.command("list")
def list_accounts() -> None:
    """List the accounts."""
    from app.settings import load_settings
    from app.workflow.accounts import list_users
    from app.workflow.services import Services

    with Services(load_settings()) as services:
        for user in list_users(services):
            click.echo(f"{user.name}\t{user.role}\t{'active' if user.active else 'disabled'}")


def _read_password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True))
