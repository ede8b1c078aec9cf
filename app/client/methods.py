"""A method for each operation. Editors read their types from methods.pyi."""

from ..operations import COMMANDS


def _method(command):
    def method(self, *arguments, **options):
        from .arguments import bind
        from .call import Document
        from .reply import reply_of

        reply = self.send(bind(command, arguments, options))
        return reply if isinstance(reply, Document) else reply_of(command, reply)

    return method


class _Method:
    """Made on first use, as its signature and documentation need the operation's own module."""

    def __init__(self, command):
        self._command = command

    def __get__(self, client, owner):
        from .arguments import describe

        method = describe(_method(self._command), COMMANDS[self._command])
        setattr(Methods, method.__name__, method)
        return method.__get__(client, owner)


Methods = type("Methods", (), {name.replace("-", "_"): _Method(name) for name in COMMANDS})
