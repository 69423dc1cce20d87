"""Starting the page's server."""

from terminal_sim.ui.hosting import DEFAULT_HOST, hosting


def serve(*, port: int = 8766, open_browser: bool = True) -> None:
    """Serve the page on this machine alone, until Ctrl-C. Port 0 takes any that is free."""
    with hosting("fishbait.page", "Fish-or-Bait", DEFAULT_HOST, port, open_browser=open_browser):
        import fishbait.page  # noqa: F401 - so that the first visit is quick
