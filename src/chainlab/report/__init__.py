"""Tables, claims and the HTML report, from the tidy tables that the studies leave on disk."""
