"""Finding the registration from ordinary footage or from point pairs."""
