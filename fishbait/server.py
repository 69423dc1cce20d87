"""Starting the page's server."""

from _plumbing.hosting import hosting


def serve(*, port: int = 8766, open_browser: bool = True) -> None:
    """Serve the page on this machine alone, until Ctrl-C. Port 0 takes any that is free."""
    with hosting("fishbait.page", "Fish-or-Bait", "127.0.0.1", port, open_browser=open_browser):
        import fishbait.page  # noqa: F401 - so that the first visit is quick
