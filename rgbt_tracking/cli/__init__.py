"""The `rgbt` command."""
