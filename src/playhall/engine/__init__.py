"""One match: transactions, timers, snapshots, and views turned into updates."""
