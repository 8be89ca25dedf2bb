"""One module a command, each with a click `command` that imports its work only when run."""
