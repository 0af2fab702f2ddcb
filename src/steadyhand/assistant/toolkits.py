"""The assistant's toolkits, for the commands that span them."""

from steadyhand.assistant.home import Home
from steadyhand.toolkits.memory import Memory
from steadyhand.toolkits.store import Restorable
from steadyhand.toolkits.todos import Todos


def restorables(home: Home) -> list[Restorable]:
    """Every toolkit whose deletes go to the trash."""
    store = home.data
    return [Todos(store), Memory(store)]
