"""Find the lines that make TensorFlow and Keras programs leak memory or crawl."""

__all__ = ["Finding", "check_paths", "check_source", "watch"]

# Nothing is imported here, not even `typing`: see `__main__.py`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tf_leak_lint._checking.finding import Finding
    from tf_leak_lint._hosts.api import check_paths, check_source
    from tf_leak_lint._hosts.watching import watch
else:

    def __getattr__(name: str) -> object:
        # Every host imports this package, and most runs need none of these.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "watch":
            from tf_leak_lint._hosts.watching import watch

            return watch
        from tf_leak_lint._hosts import api

        return getattr(api, name)


def load_ipython_extension(shell: object) -> None:
    """IPython calls this for `%load_ext tf_leak_lint`."""
    from tf_leak_lint._hosts.ipython_extension import load

    load(shell)
