"""Which of their own mistakes should they try again, and was that move right?"""
