"""A household's devices, groceries and parcels over fixed data. The writes change nothing."""

import datetime
from typing import Any, Literal

from steadyhand import ToolError, tool

Row = dict[str, Any]

TEMPERATURES = {"kitchen": 23, "bedroom": 17, "living room": 21, "garage": 8}
GROCERIES = [
    ("g7", "Oat milk", 2, False),
    ("g8", "Lemons", 6, True),
    ("g9", "Dish soap", 1, False),
    ("g12", "Coffee beans", 1, False),
    ("g15", "Rice", 1, True),
]
# Tracking code, days from today until it arrives, contents, status
PARCELS = [
    ("PX4410", -1, "Desk lamp", "delivered"),
    ("PX4587", 0, "Running shoes", "delivered"),
    ("PX4623", 0, "Phone charger", "in_transit"),
    ("PX4701", 1, "Cat food", "in_transit"),
    ("PX4755", 1, "Winter coat", "in_transit"),
    ("PX4790", 1, "Board game", "in_transit"),
    ("PX4862", 4, "Garden hose", "in_transit"),
]
KILOWATT_HOURS = {0: 6.2, -1: 14.8, -2: 11.3}
FREE_CLEANERS = {"09:00": ["Sparkle Crew"], "13:00": ["Tidy Nest"], "16:00": ["Fresh Start"]}


def _offset(date: datetime.date) -> int:
    return (date - datetime.date.today()).days


@tool(effect="read")
def read_temperature(room: str) -> Row:
    """Read the current temperature in a room.

    Args:
        room: Name of the room, in English.
    """
    if room.lower() not in TEMPERATURES:
        raise ToolError(f"There is no sensor in the {room}.")
    return {"room": room, "celsius": TEMPERATURES[room.lower()]}


@tool
def set_thermostat(room: str, celsius: float) -> str:
    """Change the target temperature of a room.

    Args:
        room: Name of the room, in English.
        celsius: The new target.
    """
    return f"{room} set to {celsius} C."


@tool(effect="read")
def energy_used(date: datetime.date) -> Row:
    """Electricity used by the house on one day.

    Args:
        date: The day in question.
    """
    return {"date": date, "kwh": KILOWATT_HOURS.get(_offset(date))}


@tool(effect="read")
def shopping_list() -> list[Row]:
    """Return everything on the shopping list, and whether it has been bought."""
    return [
        {"id": code, "item": item, "quantity": quantity, "bought": bought}
        for code, item, quantity, bought in GROCERIES
    ]


@tool
def add_grocery(item: str, quantity: int = 1) -> str:
    """Put something on the shopping list.

    Args:
        item: What to buy.
        quantity: How many.
    """
    return f"Added {item}."


@tool
def mark_bought(item_id: str) -> str:
    """Mark an entry of the shopping list as bought.

    Args:
        item_id: ID of the entry.
    """
    return "Marked as bought."


@tool(effect="read")
def get_parcels(
    date: datetime.date, status: Literal["in_transit", "delivered"] | None = None
) -> list[Row]:
    """List the parcels that arrived, or are expected, on a date.

    Args:
        date: Delivery date.
        status: Optional filter.
    """
    return [
        {"tracking_code": code, "contents": contents, "status": now}
        for code, offset, contents, now in PARCELS
        if offset == _offset(date) and status in (None, now)
    ]


@tool
def cancel_delivery(tracking_code: str) -> str:
    """Cancel a delivery and send the parcel back to the seller.

    Args:
        tracking_code: The parcel's tracking code.
    """
    return f"{tracking_code} cancelled."


@tool(effect="read")
def find_cleaners(date: datetime.date, time: str) -> list[str]:
    """Find the cleaning companies that can come at a given time.

    Args:
        date: Day of the visit.
        time: Arrival time in HH:MM format.
    """
    return FREE_CLEANERS.get(time[:5], [])


@tool
def hire_cleaner(company: str, date: datetime.date, time: str) -> str:
    """Book a cleaning visit.

    Args:
        company: One of the companies returned by find_cleaners.
        date: Day of the visit.
        time: Arrival time in HH:MM format.
    """
    if company not in FREE_CLEANERS.get(time[:5], []):
        raise ToolError(f"{company} cannot come at {time}.")
    return "Visit booked."
