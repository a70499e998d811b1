"""How strong do they play?"""
