"""What an event, a goal or a choice of opponents is likely to bring."""
