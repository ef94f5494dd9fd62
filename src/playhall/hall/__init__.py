"""The running hall: connections at the gateway; apply, commit and release at the owner."""
