"""Python's own warning about a fit. It stands alone so that the command line can import it at no cost."""


class FitWarning(UserWarning):
    """A fit is in use that failed, was stopped, or is in doubt for another reason that the message gives."""
