import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
def command(host: str, port: int) -> None:
    """Migrate the database, and serve the pages and the API."""
    from app.main import serve
    from app.settings import load_settings

    serve(load_settings(), host, port)
