"""Times Playhall beside its peers. `python -m bench --help` says how."""
