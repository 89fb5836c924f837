"""Rules and checks that several protocols have in common."""
