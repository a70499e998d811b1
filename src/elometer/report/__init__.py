"""Pages, sheets and charts to keep or print."""
