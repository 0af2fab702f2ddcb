"""Mount the page and the API for your own agent in your own app. PORT sets the port."""

import os
import secrets

import uvicorn
from fastapi import FastAPI

from steadyhand import Agent, Context, Model, tool
from steadyhand.web import create_app


@tool(effect="write", preview=lambda product, count: f"Order {count} × {product}")
def order(context: Context, product: str, count: int) -> str:
    """Order office supplies. Use it when the user wants to buy something."""
    return f"Ordered {count} × {product} for {context.user}."


name = os.environ.get("STEADYHAND_MODEL", "local")
model = Model(name, base_url=os.environ.get("STEADYHAND_BASE_URL"))
agent = Agent(model, [order], store="runs.db")
token = secrets.token_urlsafe()  # keep yours, so that links outlive a restart

app = FastAPI()
app.mount("/agent", create_app(agent, store="runs.db", tokens={token: "ann"}, model=name))

port = int(os.environ.get("PORT", "8000"))
print(f"Open http://127.0.0.1:{port}/agent/#token={token}", flush=True)
uvicorn.run(app, port=port, log_level="warning")
