"""The pages, a module for each heading of the app. Their routes may change."""
