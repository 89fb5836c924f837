"""What MOTS and RobMOTS share: masks, several classes, ignore regions, and reading a few sequences at a time."""
