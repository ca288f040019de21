"""Limits, events, processes, executors and checkpoints. Nothing here knows of tilings.

Three kinds of process take part in a run. The *caller* is the user's program, which may have
threads and signal handlers of its own. It hands a task to a *server*, which has one thread and so
can fork safely. The server runs the task in a *worker*, and kills the worker at a limit.

`launch` and `server_link` run in the caller, `server` and `supervision` in a server, and
`inside_worker` in a worker. `worker` is a parent's handle on a worker, and `messages` sketches the
protocol.
"""
