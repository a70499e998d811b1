"""What should they work on?"""
