"""Results: what they say, what makes two comparable, and how they are stored."""
