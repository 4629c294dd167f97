import click


@click.command()
def command() -> None:
    """Work the job queue: draft arrivals, send reports, run evaluations."""
    import signal
    import threading

    from app.settings import load_settings
    from app.workflow.logs import configure_logging
    from app.workflow.services import Services
    from app.workflow.worker import working

    settings = load_settings()
    configure_logging(settings.log_level)
    asked_to_stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: asked_to_stop.set())
    with Services(settings) as services, working(services):
        asked_to_stop.wait()
