"""Side environments: building them, and running variants in them."""
