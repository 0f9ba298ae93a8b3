"""Second opinions: reading them from files, listing them and comparing them with the labels."""
