"""What sort of mail is it, for anyone?"""
