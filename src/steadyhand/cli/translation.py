"""Click's own sentences in the user's language. It looks them up through gettext."""

import sys

from steadyhand.catalogue import sentences, user_language


def translate_click() -> None:
    if (language := user_language()) == "en":
        return
    known = {texts["en"]: texts[language] for texts in sentences("click").values()}
    for name, module in list(sys.modules.items()):
        if name.startswith("click.") and hasattr(module, "_"):
            vars(module)["_"] = lambda text: known.get(text, text)
