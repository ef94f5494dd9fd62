"""What players see and say outside a match: channels, chat and the list of rooms."""
