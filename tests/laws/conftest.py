from support.registry import own_registry  # noqa: F401
