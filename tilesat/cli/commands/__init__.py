"""The commands. Each module here lists its own in ``COMMANDS``, and `app` names each module."""
