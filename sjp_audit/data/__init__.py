"""Reading and checking tables of cases."""
