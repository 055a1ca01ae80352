def announced(name, reason):
    """Keeps a flag file that says why the host is down."""
    old = __salt__["maintenance.status"](name)["reason"]
    if old == reason:
        return {"name": name, "result": True, "changes": {}, "comment": "Maintenance is announced"}
    changes = {"old": old, "new": reason}
    if __opts__["test"]:
        return {"name": name, "result": None, "changes": changes, "comment": "Maintenance would be announced"}
    with open(name, "w") as file:
        file.write(reason + "\n")
    return {"name": name, "result": True, "changes": changes, "comment": "Announced maintenance"}
