import os


def status(path="/run/maintenance"):
    """Says whether this host is down for maintenance, and why."""
    reason = open(path).read().strip() if os.path.exists(path) else None
    contact = __salt__["pillar.get"]("maintenance:contact", "nobody")
    return {"host": __grains__["id"], "down": reason is not None, "reason": reason, "contact": contact}
