"""An image in a request and in a result: images.py PICTURE, with a model that can see."""

import os
import sys

from steadyhand import Agent, Image, Model, tool

model = Model(
    os.environ.get("STEADYHAND_MODEL", "local"), base_url=os.environ.get("STEADYHAND_BASE_URL")
)
# One white pixel.
SWATCH = "data:image/gif;base64,R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs="


@tool(effect="read")
def get_swatch() -> dict:
    """Get a picture of the wall's colour."""
    return {"room": "kitchen", "picture": Image(SWATCH)}


picture = Image(sys.argv[1] if len(sys.argv) > 1 else SWATCH)
print(Agent(model, [get_swatch]).run_sync("Would this suit the wall?", images=[picture]))
